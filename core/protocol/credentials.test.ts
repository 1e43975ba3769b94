import { expect, it } from "vitest";
import { findCredential, maskCredentials } from "./credentials.ts";

// Put together at run time, so that no scanner takes this file for a leak.
const body = (length) => "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7".repeat(5).slice(0, length);

const CREDENTIALS = [
  `tb_${"0f".repeat(16)}`,
  `sk-${body(48)}`,
  `sk-proj-${body(10)}_${body(10)}-${body(10)}`,
  `sk-ant-api03-${body(90)}`,
  `AIza${body(35)}`,
  `AKIA${body(16).toUpperCase()}`,
  `ghp_${body(36)}`,
  `github_pat_${body(40)}`,
  `xoxb-1234567890-${body(24)}`,
  `sk_live_${body(24)}`,
  `hf_${body(34)}`,
  `gsk_${body(52)}`,
  `Bearer ${body(24)}`,
  `bearer ${"abcdef".repeat(5)}`,
  `Authorization: Basic ${body(16)}`,
  `eyJ${body(17)}.eyJ${body(20)}.${body(43)}`,
  `-----BEGIN ${"OPENSSH"} PRIVATE KEY-----`,
  `-----BEGIN ${"PRIVATE"} KEY-----`,
  `postgres://admin:${"hunter2"}@db.example.com/main`,
  `redis://:${"hunter2"}@localhost:6379`,
];

it.each(CREDENTIALS)("finds %s alone, in prose, in a path, and in JSON inside JSON", (credential) => {
  const texts = [
    credential,
    `I used (${credential}) here`,
    JSON.stringify(`C:\\keys\\${credential}`),
    JSON.stringify(JSON.stringify({ note: `line\n${credential}` })),
  ];
  expect(texts.map((text) => findCredential(text) !== null)).toEqual([true, true, true, true]);
});

it("sees through JSON escapes", () => {
  expect(findCredential(`"\\u0074b_${"0f".repeat(16)}"`)).toBe("a TavernBench key");
  expect(findCredential('"https:\\/\\/me:pw@example.com"')).toBe("a password in a URL");
});

it.each([
  "The key is under the mat, and the password is swordfish.",
  "I should ask for the API key, or reset my password: it is forgotten.",
  "The bearer of this letter has bearer responsibilities. Bearer tokens are rejected.",
  "a standard-bearer extraordinarily-well-dressed",
  "Authorization: pending. Authorization: Basic checks passed",
  "Cancel order #W2611340, paid with gift_card_7245904, for mia.li.3818@example.com",
  "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
  "task-e3b0c44298fc1c149afbf4c8996fb924 and risk-assessment-of-the-whole-configuration",
  "sk-learn-pipeline-with-many-small-steps",
  "123e4567-e89b-12d3-a456-426614174000",
  "https://example.com:8080/users/me@example.com and ssh://git@example.com:22/repo",
  '{"url":"http://localhost:8080","mail":"me@example.com"}',
  "-----BEGIN PUBLIC KEY-----",
  "tb_example",
  "Authorization: Basic authentication is needed, or Authorization: Bearer YOUR_API_KEY",
  "http://localhost:3000,admin@example.com",
])("accepts %s", (text) => {
  expect(findCredential(text)).toBeNull();
});

it.each(CREDENTIALS)("masks %s and keeps the text around it", (credential) => {
  const masked = maskCredentials(`The total is $54.04, and ${credential} is mine.\nThanks.`);
  expect(findCredential(masked)).toBeNull();
  expect(masked).toMatch(/^The total is \$54\.04, and .*\[credential removed\].* is mine\.\nThanks\.$/);
});

it("masks a private key to its end, and no other block", () => {
  const block = (name, body) => `-----BEGIN ${name}-----\n${body}\n-----END ${name}-----`;
  const receipt = block("RECEIPT", "Your refund is $54.04.");
  expect(maskCredentials(`${block("RSA PRIVATE KEY", "MIIB".repeat(16))}\n${receipt}`)).toBe(
    `[credential removed]\n${receipt}`,
  );
});
