sources += files(
  'codec.c',
  'destination.c',
  'event.c',
  'feature_build_ids.c',
  'feature_events.c',
  'features.c',
  'tool_records.c',
  'writer.c',
)
