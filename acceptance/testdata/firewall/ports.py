"""With no argument, listens on the ports. With addresses, prints those that answer at each."""

import os
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

PORTS = [int(port) for port in os.environ.get("PORTS", "").split()] or range(9001, 9007)


def serve(port):
    server = socket.create_server(("::", port), family=socket.AF_INET6, dualstack_ipv6=True)
    while True:
        server.accept()[0].close()


def answers(target):
    try:
        socket.create_connection(target, timeout=1.5).close()
    except OSError:
        return False
    return True


if len(sys.argv) == 1:
    for port in PORTS:
        threading.Thread(target=serve, args=(port,)).start()
else:
    with ThreadPoolExecutor(64) as pool:
        found = [[(port, pool.submit(answers, (address, port))) for port in PORTS] for address in sys.argv[1:]]
    print("|".join(" ".join(str(port) for port, result in ports if result.result()) for ports in found))
