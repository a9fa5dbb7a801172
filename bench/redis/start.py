#!/usr/bin/env python3
"""Runs redis-server as a contender, on loopback and with nothing saved."""

import os
import socket
import sys
import time

if sys.argv[1] == "--list":
    print("key_value")
    sys.exit()

with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]

# The harness measures this process, so it is the one that becomes the server.
if os.fork() != 0:
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.execvp("redis-server", ["redis-server", "--bind", "127.0.0.1", "--port", str(port),
                               "--save", "", "--appendonly", "no", "--loglevel", "warning"])

for _ in range(1000):
    with socket.socket() as client:
        if client.connect_ex(("127.0.0.1", port)) == 0:
            print("port", port)
            break
    time.sleep(0.01)
