# TERM at any moment of the start-up ends the launch.
# modes: default
# needs: /usr/bin/python3
python3 - "$EG" <<'PY' || fail "the signal was lost, and the command ran on"
import random, subprocess, sys, time
run = [sys.argv[1], "run", "-q", "--"]
def took():
    start = time.time(); subprocess.run(run + ["true"]); return time.time() - start
usual = sorted(took() for _ in range(5))[2]
for _ in range(80):
    launch = subprocess.Popen(run + ["sleep", "30"])
    time.sleep(random.uniform(0.7, 1.05) * usual); launch.terminate(); launch.wait(3)
PY
