sources += files(
  'dump.c',
  'dump_sample.c',
  'evlist.c',
  'header.c',
  'header_bpf.c',
  'header_features.c',
  'record_counts.c',
  'record_format.c',
  'record_format_tool.c',
  'task_list.c',
)
