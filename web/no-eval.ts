import { z } from "zod";

// Zod tries `new Function` when a schema is made, which the Content-Security-Policy reports as a violation.
z.config({ jitless: true });
