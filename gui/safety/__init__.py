"""Work survives a crash, and a fault does not become one."""
