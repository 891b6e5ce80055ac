/* What Linux 4.9 has, and the headers of glibc 2.17, which the packages are built with, lack. */
#ifndef COMMON_LINUX_H
#define COMMON_LINUX_H

#include <fcntl.h>
#include <sys/mman.h>

#ifndef F_OFD_SETLK
#define F_OFD_SETLK 37
#endif

#ifndef F_ADD_SEALS
#define F_ADD_SEALS 1033
#define F_SEAL_SEAL 1
#define F_SEAL_SHRINK 2
#endif

#ifndef MFD_CLOEXEC
#define MFD_CLOEXEC 1U
#define MFD_ALLOW_SEALING 2U
#endif

#ifndef FALLOC_FL_PUNCH_HOLE
#define FALLOC_FL_KEEP_SIZE 1
#define FALLOC_FL_PUNCH_HOLE 2
#endif

#endif
