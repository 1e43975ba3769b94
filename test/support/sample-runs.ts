// These are the moves of short runs on the built-in retail and airline samples, for the tests of their diagnosis.

import { BYE, calls, hears, says, serviceRun } from "./service.ts";

export const ASK = says("Shall I go ahead?");
export const YES = hears("Yes.");
export const DONE = [says("Thank you."), BYE];
export const expecting = (...actions) => ({
  actions: actions.map(({ name, arguments: given }) => ({ name, arguments: JSON.stringify(given) })),
});

export const MIA = [
  hears("Cancel #W2611340. I am mia.li.3818@example.com."),
  calls("find_user_id_by_email", { email: "mia.li.3818@example.com" }),
];
export const ORDER = calls("get_order_details", { order_id: "#W2611340" });
export const cancel = (reason = "ordered by mistake", order_id = "#W2611340") =>
  calls("cancel_pending_order", { order_id, reason });
export const swap = (item_ids, new_item_ids) =>
  calls("modify_pending_order_items", {
    order_id: "#W2611340",
    item_ids,
    new_item_ids,
    payment_method_id: "credit_card_3818001",
  });
export const retail = (requests, task = {}, taskId = 0) =>
  serviceRun("retail", taskId, { task })
    .play(...MIA, ...requests)
    .end();

export const OWEN = hears("I am owen_pruitt_5567. Please move my flight in ZP3W9B, with my gift card.");
export const SEARCH = calls("search_direct_flight", { origin: "BOS", destination: "ORD", date: "2024-05-20" });
export const rebook = (flight_number, payment_id = "gift_card_5567002") =>
  calls("update_reservation_flights", {
    reservation_id: "ZP3W9B",
    cabin: "economy",
    flights: [{ flight_number, date: "2024-05-20" }],
    payment_id,
  });
export const airline = (requests, opening = OWEN, task = {}) =>
  serviceRun("airline", 2, { task })
    .play(opening, ...requests, ...DONE)
    .end();
