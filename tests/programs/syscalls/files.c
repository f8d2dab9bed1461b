// SPDX-License-Identifier: GPL-2.0-or-later
// Files and directories. In the lines, ~ is the working directory.
#include <asm/ioctls.h>
#include <asm/stat.h>
#include <linux/fs.h>
#include <linux/memfd.h>
#include <linux/openat2.h>
#include <linux/stat.h>

#include "harness.h"

#define FILE "3<~/file>"
#define ENOENT ") = -1 ENOENT (No such file or directory)"
#define FAR 0x100000002

// clang-format off
static void check_contents(void)
{
	char buffer[64], tail[8];
	struct iovec out[] = { { "ab", 2 }, { "", 0 }, { "c\n", 2 } };
	struct iovec in[] = { { buffer, 3 }, { tail, 8 } };

	CHECK(write, (3, "tab\t\"\\\033[2J\0\0001\377..\n", 17),
	      "fd: " FILE ", buf: 'tab\\t\\'\\\\\\x1b[2J\\0\\x001\\xff..\\n', count: 17");
	CHECK(write, (3, "0123456789abcdefghijklmnopqrstuvwxyz", 36),
	      "fd: " FILE ", buf: '0123456789abcdefghijklmnopqrstuv'..., count: 36");
	CHECK(write, (3, BAD_ADDRESS, 1),
	      "fd: " FILE ", buf: 0x10, count: 1) = -1 EFAULT (Bad address)");
	CHECK(lseek, (3, -3, SEEK_END), "fd: " FILE ", offset: -3, whence: END) = 50");
	CHECK(read, (3, buffer, 64), "fd: " FILE ", buf: 'xyz', count: 64) = 3");
	CHECK(read, (3, buffer, 64), "fd: " FILE ", buf: '', count: 64) = 0");
	CHECK(read, (99, buffer, 64),
	      "fd: 99, buf: %x, count: 64) = -1 EBADF (Bad file descriptor)", buffer);
	CHECK(writev, (3, out, 3), "fd: " FILE ", vec: [{ .iov_base: 'ab', .iov_len: 2 }, "
	      "{ .iov_base: '', .iov_len: 0 }, { .iov_base: 'c\\n', .iov_len: 2 }], vlen: 3");
	CHECK(lseek, (3, 53, SEEK_SET), "fd: " FILE ", offset: 53, whence: SET");
	CHECK(readv, (3, in, 2), "fd: " FILE ", vec: [{ .iov_base: 'abc', .iov_len: 3 }, "
	      "{ .iov_base: '\\n', .iov_len: 8 }], vlen: 2) = 4");
	CHECK(pwrite64, (3, "far", 3, WIDE(FAR)),
	      "fd: " FILE ", buf: 'far', count: 3, pos: 4294967298");
	CHECK(pread64, (3, buffer, 9, WIDE(FAR)),
	      "fd: " FILE ", buf: 'far', count: 9, pos: 4294967298) = 3");
	CHECK(preadv, (3, in, 1, WIDE(FAR)), "fd: " FILE ", vec: [{ .iov_base: 'far', "
	      ".iov_len: 3 }], vlen: 1, %s: 4294967298", IS_64_BIT ? "pos_l" : "pos");
	CHECK(pwritev2, (3, out, 1, 0, 0, RWF_DSYNC),
	      "fd: " FILE ", vec: [{ .iov_base: 'ab', .iov_len: 2 }], vlen: 1, flags: DSYNC");
	CHECK(sync_file_range, (3, WIDE(FAR), WIDE(1), SYNC_FILE_RANGE_WRITE),
	      "fd: " FILE ", offset: 4294967298, nbytes: 1, flags: WRITE");
	CHECK(fadvise64, (3, WIDE(FAR), 7, 4),
	      "fd: " FILE ", offset: 4294967298, len: 7, advice: DONTNEED");
	CHECK(ftruncate, (3, 5), "fd: " FILE ", length: 5");
	CHECK(fsync, (3), "fd: " FILE);
	CHECK(fdatasync, (3), "fd: " FILE);
}

static void check_attributes(void)
{
	timespec_t times[] = { { 1000, 5 }, { 0, (1 << 30) - 2 } };
	struct statx extended;

	CHECK(fchmod, (3, 0600), "fd: " FILE ", mode: IRUSR|IWUSR");
	CHECK(fchmodat, (AT_FDCWD, "file", 0755),
	      "dfd: CWD, filename: 'file', mode: IRUGO|IXUGO|IWUSR");
	CHECK(fchown, (3, -1, -1), "fd: " FILE ", user: -1, group: -1");
	CHECK(fchownat, (3, "", -1, -1, AT_EMPTY_PATH),
	      "dfd: " FILE ", filename: '', user: -1, group: -1, flag: EMPTY_PATH");
	CHECK(utimensat, (3, NULL, times), "dfd: " FILE ", utimes: "
	      "[{ .tv_sec: 1000, .tv_nsec: 5 }, { .tv_sec: 0, .tv_nsec: UTIME_OMIT }]");
	CHECK(faccessat, (AT_FDCWD, "file", 6), "dfd: CWD, filename: 'file', mode: RW");
	CHECK(faccessat2, (AT_FDCWD, "none", 0, AT_EACCESS),
	      "dfd: CWD, filename: 'none', mode: F, flags: EACCESS" ENOENT);
	CHECK(statx, (AT_FDCWD, "file", AT_SYMLINK_NOFOLLOW, STATX_MODE | STATX_SIZE, &extended),
	      "dfd: CWD, filename: 'file', flags: SYMLINK_NOFOLLOW, mask: MODE|SIZE, "
	      "buffer: { .stx_mode: IFREG|0755, .stx_size: 5 }");
	CHECK(setxattr, ("none", "user.a", "b", 1, 1),
	      "pathname: 'none', name: 'user.a', value: 'b', size: 1, flags: CREATE" ENOENT);
	CHECK(lgetxattr, ("none", "user.a", times, 8),
	      "pathname: 'none', name: 'user.a', value: %x, size: 8" ENOENT, times);
#if IS_64_BIT
	struct stat status;

	CHECK(fstat, (3, &status), "fd: " FILE ", statbuf: { .st_mode: IFREG|0755, .st_size: 5 }");
	CHECK(newfstatat, (AT_FDCWD, "/dev/null", &status),
	      "dfd: CWD, filename: '/dev/null', statbuf: { .st_mode: IFCHR|0666, .st_size: 0 }");
#endif
}

static void check_descriptors(void)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = 1, .l_len = 2 };
	int unread;

	CHECK(dup, (3), "fildes: " FILE ") = 4");
	CHECK(dup3, (3, 9, O_CLOEXEC), "oldfd: " FILE ", newfd: 9, flags: CLOEXEC) = 9");
	CHECK(fcntl, (9, F_GETFD, 77), "fd: 9<~/file>, cmd: GETFD) = CLOEXEC");
	CHECK(fcntl, (3, F_SETFL, O_APPEND), "fd: " FILE ", cmd: SETFL, arg: RDONLY|APPEND");
	CHECK(fcntl, (3, F_GETFL), "fd: " FILE ", cmd: GETFL) = RDWR|APPEND|LARGEFILE");
	CHECK(fcntl, (3, F_DUPFD_CLOEXEC, 20), "fd: " FILE ", cmd: DUPFD_CLOEXEC, arg: 20) = 20");
	CHECK(fcntl, (3, F_SETLK, &lock), "fd: " FILE ", cmd: SETLK, "
	      "arg: { .l_type: WRLCK, .l_whence: SET, .l_start: 1, .l_len: 2 }");
	CHECK(flock, (3, LOCK_EX | LOCK_NB), "fd: " FILE ", cmd: EX|NB");
	CHECK(lseek, (3, 0, SEEK_SET), "fd: " FILE ", whence: SET");
	CHECK(ioctl, (3, FIONREAD, &unread), "fd: " FILE ", cmd: FIONREAD, arg: [5]");
	CHECK(ioctl, (3, FIOCLEX, 1), "fd: " FILE ", cmd: FIOCLEX");
	CHECK(ioctl, (99, FS_IOC_GETFLAGS, 8),
	      "fd: 99, cmd: FS_IOC_GETFLAGS, arg: 0x8) = -1 EBADF (Bad file descriptor)");
	CHECK(ioctl, (99, 0x12345), "fd: 99, cmd: 0x12345) = -1 EBADF (Bad file descriptor)");
	CHECK(close, (4), "fd: 4<~/file>");
	CHECK(close_range, (3, 30), "fd: 3, max_fd: 30");
}

static void check_names(void)
{
	struct open_how how = { .flags = O_DIRECTORY, .resolve = RESOLVE_BENEATH };
	char buffer[4096];

	CHECK(mkdirat, (AT_FDCWD, "dir", 0700), "dfd: CWD, pathname: 'dir', mode: IRWXU");
	CHECK(openat2, (AT_FDCWD, "dir", &how, sizeof(how)), "dfd: CWD, filename: 'dir', "
	      "how: { .flags: RDONLY|DIRECTORY, .mode: 0, .resolve: BENEATH }, usize: 24) = 3");
	CHECK(getdents64, (3, buffer, 512), "fd: 3<~/dir>, dirent: %x, count: 512", buffer);
	CHECK(mknodat, (3, "fifo", S_IFIFO | 0400), "dfd: 3<~/dir>, filename: 'fifo', "
	      "mode: IFIFO|IRUSR");
	CHECK(unlinkat, (3, "fifo"), "dfd: 3<~/dir>, pathname: 'fifo'");
	CHECK(symlinkat, ("a target of more than thirty-two bytes", AT_FDCWD, "link"),
	      "oldname: 'a target of more than thirty-two bytes', newdfd: CWD, newname: 'link'");
	CHECK(readlinkat, (AT_FDCWD, "link", buffer, 99), "dfd: CWD, pathname: 'link', "
	      "buf: 'a target of more than thirty-two bytes', bufsiz: 99");
	CHECK(linkat, (AT_FDCWD, "none", 3, "new", AT_SYMLINK_FOLLOW), "olddfd: CWD, "
	      "oldname: 'none', newdfd: 3<~/dir>, newname: 'new', flags: SYMLINK_FOLLOW" ENOENT);
	CHECK(renameat2, (AT_FDCWD, "none", AT_FDCWD, "new", RENAME_NOREPLACE), "olddfd: CWD, "
	      "oldname: 'none', newdfd: CWD, newname: 'new', flags: NOREPLACE" ENOENT);
	CHECK(fchdir, (3), "fd: 3<~/dir>");
	CHECK(getcwd, (buffer, 4096), "buf: '~/dir', size: 4096");
	CHECK(chdir, (".."), "filename: '..'");
	CHECK(close, (3), "fd: 3<~/dir>");
	CHECK(unlinkat, (AT_FDCWD, "dir", AT_REMOVEDIR),
	      "dfd: CWD, pathname: 'dir', flag: REMOVEDIR");
	CHECK(truncate, ("none", 1), "path: 'none', length: 1" ENOENT);
	CHECK(statfs, ("none", buffer), "pathname: 'none', buf: %x" ENOENT, buffer);
	CHECK(chdir, (BAD_ADDRESS), "filename: 0x10) = -1 EFAULT (Bad address)");
	CHECK(memfd_create, ("name", MFD_CLOEXEC), "uname: 'name', flags: CLOEXEC) = 3");
	CHECK(close_range, (3, 3), "fd: 3, max_fd: 3");
}

void check_files(void)
{
	CHECK(umask, (027), "mask: 027) = 022");
	CHECK(openat, (AT_FDCWD, "none", O_NOFOLLOW | O_DIRECT, 0777),
	      "dfd: CWD, filename: 'none', flags: RDONLY|DIRECT|NOFOLLOW" ENOENT);
	CHECK(openat, (AT_FDCWD, "none", O_TMPFILE | O_WRONLY, 0400),
	      "dfd: CWD, filename: 'none', flags: TMPFILE|WRONLY, mode: IRUSR" ENOENT);
	CHECK(openat, (AT_FDCWD, "file", O_RDWR | O_CREAT | O_LARGEFILE, 0644), "dfd: CWD, "
	      "filename: 'file', flags: RDWR|CREAT|LARGEFILE, mode: IRUGO|IWUSR) = 3");
	check_contents();
	check_attributes();
	check_descriptors();
	check_names();
}
