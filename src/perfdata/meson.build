sources += files(
  'codec.c',
  'event.c',
  'feature_build_ids.c',
  'feature_events.c',
  'features.c',
)
