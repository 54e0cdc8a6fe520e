// Pages that several files of tests open.

import { input, proflens, samples } from "./program.js";

/** 100 samples of cycles, one a millisecond. */
export const APP = input(
  "app.txt",
  [
    { from: 0, count: 40, stack: "main;parse;lex" },
    { from: 40, count: 10, stack: "main;parse;parse;memcpy@libc.so.6" },
    { from: 50, count: 30, stack: "main;emit;memcpy@libc.so.6" },
    { thread: "app 10/11", from: 80, count: 5, stack: "worker;lex" },
    { thread: "pool 10/11", from: 85, count: 15, stack: "worker;lex" },
    { event: "faults", from: 0, count: 3, stack: "main;emit" },
    { thread: "app 10/11", event: "faults", from: 3, count: 1, stack: "worker" },
  ].flatMap(samples),
);
proflens("html", APP, "-o", "app.html");

/** Two seconds, with a stack of 60 frames and a table of 200 rows. */
export const TALL = input(
  "tall.txt",
  [
    { from: 0, count: 800, stack: [...Array(60).keys()].map((depth) => `level${depth}`).join(";") },
    ...[...Array(200).keys()].map((at) => ({
      from: 800 + 6 * at,
      count: 1 + (at % 5),
      stack: `main;work${at};leaf` + (at % 2 ? "" : at),
    })),
    { thread: "pool 10/11", from: 1999, count: 1, stack: "worker" },
  ].flatMap(samples),
);
proflens("html", TALL, "-o", "tall.html");
