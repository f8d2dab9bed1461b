sources += files(
)
