sources += files(
  'event/generic.c',
  'event_name.c',
)
