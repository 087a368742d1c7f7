// `npm run types` fails here if index.d.ts and the code disagree.
import type * as declared from "../index.js";
import * as actual from "../src/index.js";

actual satisfies typeof declared;
null as unknown as keyof typeof actual satisfies keyof typeof declared;
null as unknown as keyof actual.Pipeline satisfies keyof declared.Pipeline;
