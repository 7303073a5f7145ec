"""nginx in front of the daemon, with the settings that the package ships."""

import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SHIPPED = Path(__file__).resolve().parents[1] / "packaging/nginx.conf"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def in_front_of(url: str, folder: Path) -> Iterator[tuple[str, str]]:
    """Gives the addresses of the console and of gRPC."""
    web, grpc = free_port(), free_port()
    sites = SHIPPED.read_text().replace("127.0.0.1:50051", url.removeprefix("http://"))
    sites = sites.replace("listen 80;", f"listen 127.0.0.1:{web};").replace("listen 50052", f"listen 127.0.0.1:{grpc}")
    spools = [f"{kind}_temp_path {folder / kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")]
    head = [
        "daemon off;",
        "master_process off;",
        f"pid {folder / 'nginx.pid'};",
        "events {}",
        "http {",
        "access_log off;",
    ]
    (folder / "nginx.conf").write_text("\n".join([*head, *spools, sites, "}"]))
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        try:
            while not listens(web):
                if nginx.poll() is not None:
                    raise SystemExit("nginx did not start")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{web}", f"http://127.0.0.1:{grpc}"
        finally:
            nginx.terminate()
