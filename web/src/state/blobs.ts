// The bytes of attachments that are not sent yet. IndexedDB keeps them over a reload.

import { unsaved } from "./stored.ts";

const inMemory = new Map<string, Blob>();
let database: Promise<IDBDatabase> | undefined;

function open(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("gillie");
    opening.onupgradeneeded = () => opening.result.createObjectStore("blobs");
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
}

async function transact<Result>(step: (store: IDBObjectStore) => IDBRequest<Result>): Promise<Result> {
  const transaction = (await (database ??= open())).transaction("blobs", "readwrite");
  const request = step(transaction.objectStore("blobs"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export async function keepBlob(id: string, file: Blob): Promise<void> {
  // A File only points at the disk, and turns unreadable once the original is changed or moved.
  const copy = new Blob([await file.arrayBuffer()], { type: file.type });
  try {
    await transact((store) => store.put(copy, id));
  } catch {
    inMemory.set(id, copy);
    unsaved.value = true;
  }
}

export async function readBlob(id: string): Promise<Blob | undefined> {
  return inMemory.get(id) ?? await transact((store) => store.get(id)).catch(() => undefined);
}

export async function dropBlob(id: string): Promise<void> {
  inMemory.delete(id);
  await transact((store) => store.delete(id)).catch(() => undefined);
}
