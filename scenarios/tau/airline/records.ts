import { z } from "zod";

const [text, number] = [z.string(), z.number()];

const Leg = z.object({ flight_number: text, date: text });

export const RECORDS = {
  users: z.object({
    membership: text,
    reservations: z.array(text),
    payment_methods: z.record(
      text,
      z
        .object({ source: text, amount: number.optional() })
        .refine(({ source, amount }) => source === "credit_card" || amount !== undefined, "It needs an amount"),
    ),
  }),
  flights: z.object({
    origin: text,
    destination: text,
    scheduled_departure_time_est: text,
    scheduled_arrival_time_est: text,
    dates: z.record(text, z.object({ status: text })),
  }),
  reservations: z.object({
    user_id: text,
    cabin: text,
    flights: z.array(Leg.extend({ origin: text, destination: text, price: number })),
    passengers: z.array(z.unknown()),
    payment_history: z.array(z.object({ payment_id: text, amount: number })),
    created_at: text,
    total_baggages: number,
    nonfree_baggages: number,
    insurance: text,
  }),
};
