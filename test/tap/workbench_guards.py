"""What "facevw serve" refuses, asked in plain HTTP of a server that the test has started."""

import json
import re
import shutil
import subprocess
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

import psutil
from browser import serving, until
from desk import FILES, ONE_FACE, UNPRIVILEGED, Desk, run_steps, same, step

ROUTES = [
    *(("GET", name) for name in ("", "main.js", "api/session", "api/jobs", "api/job/download")),
    *(("POST", f"api/{name}") for name in ("probe", "box", "playback", "folder", "view/cases")),
    *(("POST", f"api/call/{name}") for name in ("purge", "close_case?case_name=demo")),
    *(("POST", f"api/job/{name}") for name in ("new", "upload", "start", "cancel", "remove")),
    ("GET", "absent"),
    ("OPTIONS", "api/session"),
]
GROUNDS = {"case_name": "demo", "purpose": "Test", "authorisation": "W-1"}
PASSWORD = "it's a \\ secret"


def send(address: str, method: str, body: bytes | None = None, **headers: str) -> tuple[int, bytes]:
    """Whatever the reply is, it must have a strict policy."""
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc, timeout=120)
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method, address.partition(parts.netloc)[2], body, named)
    with connection.getresponse() as reply:
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy, policy
        assert not re.search(r"unsafe|\*|http", policy), policy
        same(reply.headers["Cache-Control"], "no-store")
        same(reply.headers["Access-Control-Allow-Origin"], None)
        return reply.status, reply.read()


def address_of(desk: Desk, login: str = "investigator") -> str:
    return desk.servers[login][0] if login in desk.servers else desk.serve(login)


def post(desk: Desk, path: str, /, **body: object) -> tuple[int, Any]:
    status, reply = send(f"{address_of(desk)}api/{path}", "POST", json.dumps(body).encode())
    return status, reply.decode() if path in ("playback", "box") else json.loads(reply)


def run_job(desk: Desk, **record: object) -> Any:
    job = post(desk, "job/new", **record)[1]["id"]
    post(desk, "job/start", id=job)

    def ended() -> Any:
        jobs = json.loads(send(f"{address_of(desk)}api/jobs", "GET")[1])
        return next((each for each in jobs if (each["id"], each["state"]) == (job, "ended")), None)

    return until(ended, "the job")


@step
def it_listens_on_loopback_alone_under_a_new_key(desk: Desk) -> None:
    addresses = [address_of(desk, login) for login in ("investigator", "manager")]
    for address in addresses:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", address), address
    assert urlsplit(addresses[0]).path != urlsplit(addresses[1]).path
    port = urlsplit(addresses[0]).port
    listening = [each.laddr for each in psutil.net_connections() if each.status == "LISTEN"]
    same([each.ip for each in listening if each.port == port], ["127.0.0.1"])


@step
def the_pages_name_no_other_site_and_never_say_match(desk: Desk) -> None:
    files = [address_of(desk)]
    for file in files:
        status, reply = send(file, "GET")
        text = reply.decode().replace("http://www.w3.org/2000/svg", "")
        same((file, status), (file, 200))
        same(re.findall(r"https?://.*|(?<![.\w])[Mm]atch(?!Media).*", text), [])
        names = re.findall(r'"([./\w]+\.(?:js|css))"', text)
        files += {urljoin(file, name) for name in names} - set(files)
    assert any(file.endswith("screens/review.js") for file in files), files


@step
def every_route_refuses_another_key_host_or_origin(desk: Desk) -> None:
    address = address_of(desk, "manager")
    root, key, port = address[:-33], address[-33:-1], urlsplit(address).port
    entries = desk.sql("SELECT count(*) FROM casework.log")
    for method, path in ROUTES:
        for wrong in "", "/", f"{key[:-1]}/", f"{key}0/", f"{key[::-1]}/", f"x/../{key}/":
            same((path, wrong, send(root + wrong + path, method)[0]), (path, wrong, 403))
        for headers in (
            {"Host": f"other.invalid:{port}"},
            {"Host": f"localhost:{port}"},
            {"Host": "127.0.0.1"},
            {"Origin": "http://other.invalid"},
            {"Origin": "http://127.0.0.1"},
            {"Origin": "null"},
            {"Sec_Fetch_Site": "cross-site"},
            {"Sec_Fetch_Site": "same-site"},
        ):
            status, reply = send(address + path, method, None, **headers)
            same((path, headers, status, key.encode() in reply), (path, headers, 403, False))
    same(desk.sql("SELECT count(*) FROM casework.log"), entries)
    same(list(desk.folder.glob("store/*")), [])

    for method, path in ROUTES:
        own = {"Origin": address_of(desk)[:-34], "Sec_Fetch_Site": "same-origin"}
        assert send(address_of(desk) + path, method, None, **own)[0] != 403, path


@step
def the_database_refuses_what_the_role_may_not_do(desk: Desk) -> None:
    same(post(desk, "call/close_case", case_name="demo")[1]["code"], "42501")
    request = json.dumps({**GROUNDS, "source": desk.source("gate.mp4"), "from": 0, "to": 0.1})
    for login, sees in ("investigator", True), ("manager", False), ("reviewer_1", False):
        reply = send(f"{address_of(desk, login)}api/playback", "POST", request.encode())[1]
        same((login, b'"jpeg"' in reply), (login, sees))


@step
def names_stay_names(desk: Desk) -> None:
    for name in 'x"; SELECT 1; --', "casework_store.log", "pg_backend_pid", "pg_roles", "1) --":
        path = urlencode({"": name})[1:].replace("+", "%20")
        for (status, reply), code in (
            (post(desk, f"call/{path}"), "42883"),
            (post(desk, "call/log_head", **{name: "demo"}), "42883"),
            (post(desk, f"view/{path}"), "42P01"),
            (post(desk, "view/cases", columns=[name]), "42703"),
            (post(desk, "view/cases", where=[[name, "=", 1]]), "42703"),
            (post(desk, "view/cases", order={name: "asc"}), "42703"),
            (post(desk, "view/cases", limit=name), "22P02"),
        ):
            same((name, status, reply["code"]), (name, 422, code))
        same(post(desk, "view/cases", where=[["state", name, 1]])[0], 400)
        same(post(desk, "view/cases", where=[["state", "=", name]])[1]["rows"], [])


@step
def nothing_outside_the_named_folders_is_listed_added_or_played(desk: Desk) -> None:
    outside = desk.folder / "named-not"
    outside.mkdir()
    secret = shutil.copy(ONE_FACE, outside / "secret.jpg")
    (desk.named / "link").symlink_to(outside)
    (desk.named / "link.jpg").symlink_to(secret)
    shutil.copy(FILES / "references/44.jpg", desk.named)
    same(post(desk, "folder", path=str(desk.named))[0], 200)
    ingest = {"command": "ingest", "case_name": "custody"}

    for path in map(str, (outside, f"{desk.named}/../named-not", desk.named / "link")):
        same((path, post(desk, "folder", path=path)[0]), (path, 403))
        parts: tuple[dict[str, object], ...] = (
            {"paths": [path]},
            {"paths": ["../../../named-not"]},
            {"names": f"{path}/secret.jpg"},
        )
        for part in parts:
            assert "is not in a folder of yours" in run_job(desk, **ingest, **part)["messages"]
    for path in "playback", "box":
        reply = post(desk, path, **GROUNDS, source=str(secret), path=str(secret), to=1)[1]
        assert '"done"' not in reply and "jpeg" not in reply, reply
    for page in "../../etc/passwd", "%2e%2e/named-not/secret.jpg", str(secret):
        same(send(address_of(desk) + page, "GET")[0], 404)

    is_added = """SELECT source FROM casework.sources
        WHERE source ~ 'secret' OR source ~ 'link' AND tracks > 0"""
    for cell in "../named-not/secret.jpg", secret, "link/secret.jpg", "link.jpg":
        (desk.named / "names.csv").write_text(f"file,person\n{cell},X\n")
        job = run_job(desk, **ingest, names=str(desk.named / "names.csv"))
        same((cell, desk.sql(is_added), job["status"] > 0), (cell, [], True))
    job = run_job(desk, command="ingest", case_name="demo", paths=[str(desk.named)])
    same(desk.sql(is_added), [])
    assert "link.jpg: cannot be read: it is a link out of your folders" in job["messages"], job
    same(len(desk.sql("SELECT 1 FROM casework.sources WHERE source LIKE '%/named/44.jpg'")), 1)


@step
def a_source_that_only_names_a_file_is_not_played(desk: Desk) -> None:
    """The server has checked other files by now, and must not take this one for those."""
    [digest] = desk.sql("SELECT sha256 FROM casework.sources WHERE camera = 'Gate'")
    desk.sql(
        "SELECT casework.add_tracks('custody', %s, '{}', sha256 => %s)",
        str(ONE_FACE),
        bytes.fromhex(digest),
        login="investigator",
    )
    request = {**GROUNDS, "case_name": "custody", "source": str(ONE_FACE), "to": 1}
    reply = post(desk, "playback", **request)[1]
    assert "has changed" in reply and "jpeg" not in reply, reply[:200]


@step
def nothing_is_written_outside_a_job(desk: Desk) -> None:
    job = post(desk, "job/new", command="ingest", case_name="demo")[1]["id"]

    def upload(job: str, name: str, body: bytes) -> int:
        query = urlencode({"id": job, "name": name})
        return send(f"{address_of(desk)}api/job/upload?{query}", "POST", body)[0]

    for name in "../x.bin", "a/../../x.bin", str(desk.folder / "x.bin"), "", "..":
        same((name, upload(job, name, b"1")), (name, 400))
    for other in "..", f"../jobs/{job}", f"{job}/", "":
        assert upload(other, "x.bin", b"1") >= 400, other
        for action in "start", "cancel", "remove":
            same(post(desk, f"job/{action}", id=other)[0], 404)
        same(send(f"{address_of(desk)}api/job/download?id={other}", "GET")[0], 404)
    same(upload(job, "a/x.bin", b"first"), 200)
    assert upload(job, "a/x.bin", b"second") >= 400
    same(
        {path: path.read_bytes() for path in desk.folder.rglob("x.bin")},
        {desk.folder / f"store/footage/{job}/a/x.bin": b"first"},
    )
    same(send(f"{address_of(desk, 'manager')}api/jobs", "GET"), (200, b"[]"))


@step
def an_upload_over_the_limit_is_refused_from_its_header(desk: Desk) -> None:
    for path, limit in ("probe", 2 * 10**8), ("job/upload", 2 * 10**10), ("view/cases", 8 * 10**6):
        address = f"{address_of(desk)}api/{path}"
        status, reply = send(address, "POST", None, Content_Length=str(limit + 1))
        same((status, f"limit of {limit // 10**6} MB" in reply.decode()), (413, True))
        same(send(address, "POST", None, Transfer_Encoding="chunked")[0], 411)


@step
def a_password_is_typed_once_or_comes_from_the_environment(desk: Desk) -> None:
    desk.sql(f"ALTER ROLE reader PASSWORD $${PASSWORD}$$")
    rules = desk.folder / "data/pg_hba.conf"
    rules.write_text(f"local all reader scram-sha-256\n{rules.read_text()}")
    desk.database("restart")
    serve = ["facevw", "serve", "--username=reader", f"--store={desk.folder}/store"]
    failed = subprocess.run([UNPRIVILEGED, *serve, "--no-password"], capture_output=True)
    same((failed.stdout, b"password" in failed.stderr), (b"", True))

    # Without a terminal, the prompt reads the standard input.
    typed = ["bash", "-c", 'exec setsid "$@" <<<"$0" 2>/dev/null', PASSWORD]
    for start in typed, ["env", f"PGPASSWORD={PASSWORD}"]:
        with serving([UNPRIVILEGED, *start, *serve]) as (address, _):
            status, reply = send(f"{address}api/session", "GET")
            same((status, json.loads(reply)["user"], b"secret" in reply), (200, "reader", False))


@step
def a_silent_task_ends_when_its_tab_is_closed(desk: Desk) -> None:
    parts = urlsplit(desk.serve("investigator"))
    with desk.connect() as holder:
        holder.execute("BEGIN; LOCK casework_store.cases")
        tab = HTTPConnection(parts.netloc)
        tab.request("POST", f"{parts.path}api/probe?case_name=demo", b"1")
        until(lambda: desk.sql("SELECT 1 FROM pg_locks WHERE NOT granted"), "the task")
        task = psutil.Process(desk.servers["investigator"][1].pid).children(recursive=True)[-1]
        tab.close()
        until(lambda: not psutil.pid_exists(task.pid) or task.status() == "zombie", "its end")


@step
def stopping_it_leaves_no_process_behind(desk: Desk) -> None:
    address = desk.serve("investigator")
    server = desk.servers["investigator"][1]
    with desk.connect() as holder:
        holder.execute("BEGIN; LOCK casework_store.cases")
        job = post(desk, "job/new", command="ingest", case_name="demo", paths=[str(desk.named)])
        post(desk, "job/start", id=job[1]["id"])
        parts = urlsplit(address)
        waiting = HTTPConnection(parts.netloc)
        waiting.request("POST", f"{parts.path}api/probe?case_name=demo", b"1")
        until(lambda: len(desk.sql("SELECT 1 FROM pg_locks WHERE NOT granted")) == 2, "both")

        def processes() -> list[Any]:
            """Those that have the server's command line, even if their parent has gone."""
            wanted = {"investigator", str(desk.folder / "store")}
            each = psutil.process_iter(["cmdline"])
            return [one for one in each if wanted <= set(one.info["cmdline"] or [])]

        assert len(processes()) >= 5, processes()
        server.terminate()
        until(lambda: not processes(), "the end of all")


run_steps()
