sources += files(
  'event_info.c',
  'host_info.c',
  'workload.c',
)
