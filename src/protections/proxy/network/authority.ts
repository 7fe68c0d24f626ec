// A certificate authority for one launch. Its key never leaves memory, and it can vouch for the hosts that it is given alone.
import { generateKeyPairSync, type KeyObject, randomBytes, sign } from "node:crypto";
import { AsnConvert, OctetString } from "@peculiar/asn1-schema";
import * as x509 from "@peculiar/asn1-x509";
import { type HostPattern, isAddress, withoutBrackets } from "./host-pattern";

const DAY_MS = 86_400_000;
/** Apple's verifier refuses a server's certificate that lasts much longer. */
const LIFE_MS = 365 * DAY_MS;
const COMMON_NAME = "2.5.4.3";
const ECDSA_WITH_SHA256 = "1.2.840.10045.4.3.2";

interface Party {
  readonly name: x509.Name;
  readonly id: Buffer;
  readonly publicKey: KeyObject;
  readonly privateKey: KeyObject;
}

/** The name is unique, since a launch inside a launch trusts two of these authorities. */
function newParty(role: string): Party {
  const id = randomBytes(20);
  const value = new x509.AttributeValue({ utf8String: `envgate ${role} ${id.toString("hex", 0, 6)}` });
  const part = new x509.RelativeDistinguishedName([new x509.AttributeTypeAndValue({ type: COMMON_NAME, value })]);
  return { id, name: new x509.Name([part]), ...generateKeyPairSync("ec", { namedCurve: "P-256" }) };
}

const extension = (extnID: string, value: unknown, critical = false): x509.Extension =>
  new x509.Extension({ extnID, critical, extnValue: new OctetString(AsnConvert.serialize(value)) });

const arrayBufferOf = (bytes: Buffer): ArrayBuffer => Uint8Array.from(bytes).buffer;

function issue(subject: Party, issuer: Party, extensions: x509.Extension[]): string {
  const algorithm = new x509.AlgorithmIdentifier({ algorithm: ECDSA_WITH_SHA256 });
  const publicKey = subject.publicKey.export({ type: "spki", format: "der" });
  const issuerId = new x509.AuthorityKeyIdentifier({ keyIdentifier: new x509.KeyIdentifier(issuer.id) });
  const tbsCertificate = new x509.TBSCertificate({
    version: x509.Version.v3,
    // The first byte keeps the number positive.
    serialNumber: arrayBufferOf(Buffer.concat([Buffer.of(1), randomBytes(15)])),
    signature: algorithm,
    issuer: issuer.name,
    subject: subject.name,
    validity: new x509.Validity({ notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + LIFE_MS) }),
    subjectPublicKeyInfo: AsnConvert.parse(publicKey, x509.SubjectPublicKeyInfo),
    extensions: new x509.Extensions([
      extension(x509.id_ce_subjectKeyIdentifier, new x509.SubjectKeyIdentifier(subject.id)),
      extension(x509.id_ce_authorityKeyIdentifier, issuerId),
      ...extensions,
    ]),
  });
  const signature = sign("sha256", Buffer.from(AsnConvert.serialize(tbsCertificate)), issuer.privateKey);
  const signed = new x509.Certificate({
    tbsCertificate,
    signatureAlgorithm: algorithm,
    signatureValue: arrayBufferOf(signature),
  });
  const lines =
    Buffer.from(AsnConvert.serialize(signed))
      .toString("base64")
      .match(/.{1,64}/g) ?? [];
  return ["-----BEGIN CERTIFICATE-----", ...lines, "-----END CERTIFICATE-----"].join("\n");
}

/** A kind of name that has no constraint would be free, so each kind gets one. */
function constraintsFor(hosts: readonly HostPattern[]): x509.NameConstraints {
  const names = [...new Set(hosts.map(({ name }) => name))];
  const domains = names.filter((name) => !isAddress(name));
  const ranges = names.filter(isAddress).map((it) => `${withoutBrackets(it)}/${it.includes(":") ? 128 : 32}`);
  const bases = [
    ...(domains.length > 0 ? domains : ["invalid"]).map((dNSName) => new x509.GeneralName({ dNSName })),
    ...(ranges.length > 0 ? ranges : ["0.0.0.0/32"]).map((iPAddress) => new x509.GeneralName({ iPAddress })),
  ];
  const subtrees = bases.map((base) => new x509.GeneralSubtree({ base }));
  return new x509.NameConstraints({ permittedSubtrees: new x509.GeneralSubtrees(subtrees) });
}

export class Authority {
  readonly #self = newParty("launch");
  /** As PEM. */
  readonly certificate: string;

  /** Without `hosts`, which are then known only later, it can vouch for any. */
  constructor(hosts: readonly HostPattern[] | undefined) {
    this.certificate = issue(this.#self, this.#self, [
      extension(x509.id_ce_basicConstraints, new x509.BasicConstraints({ cA: true, pathLenConstraint: 0 }), true),
      extension(x509.id_ce_keyUsage, new x509.KeyUsage(x509.KeyUsageFlags.keyCertSign), true),
      ...(hosts ? [extension(x509.id_ce_nameConstraints, constraintsFor(hosts), true)] : []),
    ]);
  }

  /** A new key and a server's certificate, as PEM. */
  leafFor(name: string): { key: string; cert: string } {
    const leaf = newParty("proxy");
    const altName = new x509.GeneralName(isAddress(name) ? { iPAddress: withoutBrackets(name) } : { dNSName: name });
    const cert = issue(leaf, this.#self, [
      extension(x509.id_ce_keyUsage, new x509.KeyUsage(x509.KeyUsageFlags.digitalSignature), true),
      extension(x509.id_ce_extKeyUsage, new x509.ExtendedKeyUsage([x509.id_kp_serverAuth])),
      extension(x509.id_ce_subjectAltName, new x509.SubjectAlternativeName([altName])),
    ]);
    return { cert, key: String(leaf.privateKey.export({ type: "pkcs8", format: "pem" })) };
  }
}
