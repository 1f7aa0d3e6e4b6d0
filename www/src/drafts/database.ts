// Drafts in IndexedDB. Their texts are stored apart from their summaries, so that a list reads no text.

import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from "idb";
import type { Headline } from "../generated/Headline";
import type { Sketch } from "../state/store";
import type { Draft } from "./format";

export type Summary = {
  id: string;
  saved: number;
  name?: string;
  length: number;
  firstLine: string;
  /** Missing until the engine has been asked. */
  headline?: Headline | null;
};

interface Schema extends DBSchema {
  summaries: { key: string; value: Summary; indexes: { length: number } };
  states: { key: string; value: Sketch };
}

let connection: Promise<IDBPDatabase<Schema>> | null = null;

async function database(): Promise<IDBPDatabase<Schema>> {
  const forget = (): void => {
    connection = null;
  };
  connection ??= openDB<Schema>("edgecase", 1, {
    upgrade(database) {
      database.createObjectStore("summaries", { keyPath: "id" }).createIndex("length", "length");
      database.createObjectStore("states");
    },
    // A later release, in another tab, needs this one to let go.
    blocking(_old, _new, event) {
      (event.target as IDBDatabase).close();
      forget();
    },
    terminated: forget,
  });
  connection.catch(forget);
  return connection;
}

type Transaction = IDBPTransaction<Schema, ["summaries", "states"], "readwrite">;

/** All of `work` is on the disk when this resolves, and none of it when it rejects. */
async function change(work: (transaction: Transaction) => Promise<unknown>): Promise<void> {
  const transaction: Transaction = (await database()).transaction(["summaries", "states"], "readwrite", {
    durability: "strict",
  });
  const abort = (error: unknown): never => {
    transaction.abort();
    throw error;
  };
  await Promise.all([work(transaction).catch(abort), transaction.done]);
}

export function summarize(id: string, { saved, name, state: { text } }: Draft): Summary {
  return { id, saved, name, length: text.length, firstLine: /\S.{0,79}/.exec(text)?.[0] ?? "" };
}

export async function list(): Promise<Summary[]> {
  return (await database()).getAll("summaries");
}

export async function load(id: string): Promise<Sketch | undefined> {
  return (await database()).get("states", id);
}

export function store(id: string, draft: Draft): Promise<void> {
  return change(async (transaction) => {
    const summaries = transaction.objectStore("summaries");
    const states = transaction.objectStore("states");
    const old = await summaries.get(id);
    if (old && old.saved > draft.saved) return;

    // The draft that gives way hands down its name.
    const replaced = await findOrigin(transaction, id, draft);
    await states.put(draft.state, id);
    await summaries.put(summarize(id, { ...draft, name: draft.name ?? old?.name ?? replaced?.name }));
    if (replaced) await erase(transaction, replaced.id);
  });
}

async function findOrigin(transaction: Transaction, id: string, { origin }: Draft): Promise<Summary | null> {
  if (!origin) return null;
  const alike = await transaction.objectStore("summaries").index("length").getAll(origin.text.length);
  for (const other of alike.filter((other) => other.id !== id && other.saved < origin.time)) {
    const state = await transaction.objectStore("states").get(other.id);
    if (state?.text === origin.text) return other;
  }
  return null;
}

export function amend(id: string, update: (summary: Summary) => Summary): Promise<void> {
  return change(async (transaction) => {
    const summaries = transaction.objectStore("summaries");
    const old = await summaries.get(id);
    if (old) await summaries.put(update(old));
  });
}

export function remove(id: string): Promise<void> {
  return change((transaction) => erase(transaction, id));
}

async function erase(transaction: Transaction, id: string): Promise<void> {
  await transaction.objectStore("summaries").delete(id);
  await transaction.objectStore("states").delete(id);
}
