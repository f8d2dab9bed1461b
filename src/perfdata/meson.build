sources += files(
  'file_header.c',
  'input_file.c',
  'preamble.c',
  'record.c',
  'record_stream.c',
  'recording.c',
  'sample.c',
  'sideband.c',
  'codec.c',
  'destination.c',
  'event.c',
  'feature_build_ids.c',
  'feature_events.c',
  'features.c',
  'tool_records.c',
  'writer.c',
)
libraries += dependency('libzstd')
