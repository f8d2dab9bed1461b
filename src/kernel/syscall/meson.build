tables = files(
  'tables/async_io.table',
  'tables/attributes.table',
  'tables/common.table',
  'tables/directory.table',
  'tables/fcntl.table',
  'tables/futex.table',
  'tables/identity.table',
  'tables/io.table',
  'tables/ioctl.table',
  'tables/ipc.table',
  'tables/memory.table',
  'tables/mount.table',
  'tables/open.table',
  'tables/poll.table',
  'tables/process.table',
  'tables/scheduling.table',
  'tables/security.table',
  'tables/signal.table',
  'tables/socket.table',
  'tables/socket_options.table',
  'tables/stat.table',
  'tables/system.table',
  'tables/task.table',
  'tables/time.table',
)
generator_folder = meson.project_source_root() / 'scripts/syscall_tables'
generator_modules = []
foreach name : ['c_source', 'calls', 'facts', 'headers', 'language', 'resolver']
  generator_modules += files(generator_folder / name + '.py')
endforeach

sources += custom_target('syscall_tables',
  input: tables,
  output: 'tables.c',
  depend_files: [generator_modules, 'tables/layouts.h'],
  command: [find_program('python3'), '-B', files(generator_folder / 'generate.py'), '@OUTPUT@',
            '@INPUT@'])
sources += files(
  'fd_change.c',
  'selection.c',
  'syscall.c',
)
