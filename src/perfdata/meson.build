sources += files(
  'event.c',
)
