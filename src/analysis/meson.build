sources += files(
  'record_counts.c',
  'task_tree.c',
)
