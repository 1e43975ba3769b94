import { describe, expect, it } from "vitest";
import { readReport, readRequests, saysItWorks } from "./reading.ts";
import { topicOf } from "./topics.ts";

const about = (name, permission) => topicOf({ name, arguments: { permission } });
const [AIRPLANE, SAVER, ROAMING] = ["toggle_airplane_mode", "toggle_data_saver_mode", "toggle_roaming"].map((name) =>
  about(name),
);

describe("reading a request", () => {
  it.each([
    ["fix", "Airplane Mode needs to be off.", AIRPLANE],
    ["fix", "Is Airplane Mode on? If it is, toggle it.", AIRPLANE],
    ["fix", "Turn Airplane Mode on, wait, and then off again.", AIRPLANE],
    ["fix", "Turn Data Saver and the VPN off.", SAVER],
    ["fix", "Please make sure Data Saver isn't on.", SAVER],
    ["fix", "Ensure the app has access to storage and SMS.", about("grant_app_permission", "sms")],
    ["flip", "Use `toggle_roaming()`.", ROAMING],
    ["contrary", "Switch the network mode from 4G/5G to 3G.", about("set_network_mode_preference")],
    ["vague", "Please sort out Data Saver.", SAVER],
    ["look", "Please check whether Data Roaming is on.", ROAMING],
    ["mention", "Do not turn off Airplane Mode.", AIRPLANE],
    ["mention", "I have enabled roaming for you.", ROAMING],
    ["mention", "An APN reset erases nothing.", about("reset_apn_settings")],
    [undefined, "Turn on Data Roaming.", about("toggle_data")],
  ])("finds %s in %j", (ask, message, topic) => {
    expect(readRequests(message).get(topic)?.ask).toBe(ask);
  });
});

describe("reading a report", () => {
  it.each([
    [true, "I turned off Airplane Mode."],
    [true, "Airplane Mode isn't on."],
    [false, "I have not turned Airplane Mode off."],
    [undefined, "Is Airplane Mode off?"],
    [undefined, "I will turn Airplane Mode off."],
  ])("takes the phone's being in order as %s from %j", (isFine, message) => {
    expect(readReport(message, AIRPLANE)?.isFine).toBe(isFine);
  });

  it.each(["It is not working now.", "Data works now, but pictures fail."])("hears no success in %j", (message) => {
    expect(saysItWorks(message)).toBeUndefined();
  });
});
