# A picture with a known secret in its metadata is not corrupted: it goes on as a valid PNG, or as a note in its place.
# modes: default
# needs: python3
put .env API_KEY=$SECRET && stand_in
cat >png.py <<'PY'
import base64, json, os, struct, sys, urllib.request, zlib
secret = sys.argv[1].encode()
chunk = lambda kind, data: struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
parts = [(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0)), (b"tEXt", b"Comment\0" + secret), (b"IDAT", zlib.compress(b"\0\0")), (b"IEND", b"")]
data = base64.b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*part) for part in parts)).decode()
body = {"messages": [{"role": "user", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}]}]}
request = urllib.request.Request(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", json.dumps(body).encode(), {"x-api-key": os.environ["ANTHROPIC_API_KEY"]})
block = json.load(urllib.request.urlopen(request))["messages"][0]["content"][0]
rest = base64.b64decode(block["source"]["data"])[8:] if block["type"] == "image" else b""
if secret in rest: sys.exit("the model was sent the secret")
while rest:
    end = 12 + int.from_bytes(rest[:4], "big")
    if rest[:end] != chunk(rest[4:8], rest[8 : end - 4]): sys.exit("the model was sent a broken PNG")
    rest = rest[end:]
PY
agent "python3 png.py $SECRET" || exit 1
