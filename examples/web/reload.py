"""Plays the garden in Chromium, reloads the page, and checks that the flowers are back: reload.py FOLDER."""

import functools
import http.server
import os
import queue
import subprocess
import sys
import tempfile
import threading

PLAYER = b"""<!doctype html><iframe src="index.html" width="800" height="600"></iframe><script type="module">
const frame = document.querySelector('iframe');
const find = (id) => frame.contentDocument.getElementById(id);
async function until(text) {
  while (find('status')?.textContent !== text) {
    if (find('status')?.textContent.startsWith('Failed')) throw new Error(find('status').textContent);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}
async function play() {
  await until('Loaded: 0 planted');
  const empty = find('lawn').toDataURL();
  for (const at of [100, 200, 300]) find('lawn').dispatchEvent(new MouseEvent('click', {clientX: at, clientY: at}));
  await until('Saved: 3 planted');
  const planted = find('lawn').toDataURL();
  frame.contentWindow.location.reload();
  await until('Loaded: 3 planted');
  return planted !== empty && find('lawn').toDataURL() === planted ? 'passed' : 'the flowers have moved';
}
fetch('verdict', {method: 'POST', body: await play().catch((error) => error.message)});
</script>"""

verdicts: queue.Queue[str] = queue.Queue()


class Handler(http.server.SimpleHTTPRequestHandler):
    """Serves the built example and the player, and takes the player's verdict."""

    def do_GET(self) -> None:
        if self.path != "/player":
            super().do_GET()
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PLAYER)

    def do_POST(self) -> None:
        verdicts.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(204)
        self.end_headers()


def main() -> int:
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=sys.argv[1]))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-sync", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-quic", "--no-proxy-server"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["chromium", *flags, f"--user-data-dir={profile}", f"http://127.0.0.1:{server.server_port}/player"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
            try:
                verdict = verdicts.get(timeout=120)
            except queue.Empty:
                verdict = "the page did not answer"
            browser.terminate()
    print(verdict)
    return 0 if verdict == "passed" else 1


if __name__ == "__main__":
    sys.exit(main())
