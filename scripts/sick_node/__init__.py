"""Causes faults for real, in the testbed and in its guest, and demands the verdict of `koordctl health`."""
