sources += files(
  'event_info.c',
  'host_info.c',
  'record/binaries.c',
  'record/recorder.c',
  'record/ring_set.c',
  'record/sink.c',
  'record/switches.c',
  'record/synthesize.c',
  'stop_signals.c',
  'workload.c',
)
