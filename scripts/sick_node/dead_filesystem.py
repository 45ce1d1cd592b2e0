"""Mounts a FUSE filesystem that never answers statfs, and prints a line for each such call that it swallows.

Once the kernel has handed a call over, not even SIGKILL frees the caller. Only this program's end does.
"""
import ctypes
import errno
import os
import struct
import sys

INIT, STATFS, INTERRUPT = 26, 17, 36

device = os.open("/dev/fuse", os.O_RDWR)
options = f"fd={device},rootmode=40000,user_id=0,group_id=0"
os.makedirs(sys.argv[1])
if ctypes.CDLL(None, use_errno=True).mount(b"server", sys.argv[1].encode(), b"fuse.dead", 0, options.encode()) != 0:
    sys.exit(os.strerror(ctypes.get_errno()))
while True:
    _, operation, call = struct.unpack_from("IIQ", os.read(device, 1 << 20))
    if operation == INIT:
        version_and_limits = struct.pack("IIIIHHI", 7, 22, 0, 0, 1, 1, 4096)
        os.write(device, struct.pack("IiQ", 16 + len(version_and_limits), 0, call) + version_and_limits)
        print("mounted", flush=True)
    elif operation == STATFS:
        print("statfs", flush=True)
    elif operation != INTERRUPT:
        os.write(device, struct.pack("IiQ", 16, -errno.ENOSYS, call))
