/* tslint:disable */
/* eslint-disable */

export enum Algorithm {
    Sha256 = 0,
    Sha512 = 1,
    Sha3 = 2,
}

/**
 * SHA-256 in pieces.
 */
export class Hasher {
    free(): void;
    [Symbol.dispose](): void;
    finish(): Uint8Array;
    constructor();
    update(data: Uint8Array | number[]): void;
    readonly length: bigint;
}

export class Ledger {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Returns the entry's index.
     */
    append(entry: Uint8Array | number[]): number;
    constructor(secret_key: Uint8Array | number[]);
    public_key(): Uint8Array;
    receipt(index: number, time: bigint): Uint8Array;
    root(): Uint8Array;
}

/**
 * Calls `visit(decimal text, index)` for each integer, and returns their mean.
 */
export function decode_each(bytes: Uint8Array | number[], visit: Function): number;

/**
 * Zigzag: 0, -1, 1, -2 and so on.
 */
export function decode_i64(bytes: Uint8Array | number[]): bigint;

export function decode_u128(bytes: Uint8Array | number[]): bigint;

export function digest(algorithm: Algorithm, data: Uint8Array | number[]): Uint8Array;

/**
 * The SHA-256 of the bytes that `data` resolves to.
 */
export function digest_later(data: any): Promise<Uint8Array>;

/**
 * The SHA-256 of the text's UTF-8, in hexadecimal.
 */
export function digest_text(text: string): string;

/**
 * `a * b / divisor`, through 128 bits. A divisor of zero panics, which traps.
 */
export function mul_div(a: bigint, b: bigint, divisor: bigint): bigint;

/**
 * Rust's saturating conversion, which has no MVP instruction.
 */
export function saturate(value: number): number;

/**
 * Returns the time at which the receipt was signed.
 */
export function verify_receipt(public_key: Uint8Array | number[], entry: Uint8Array | number[], receipt: Uint8Array | number[]): bigint;

export function verify_signature(public_key: Uint8Array | number[], message: Uint8Array | number[], signature: Uint8Array | number[]): boolean;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_hasher_free: (a: number, b: number) => void;
    readonly __wbg_ledger_free: (a: number, b: number) => void;
    readonly decode_each: (a: number, b: number, c: any) => [number, number, number];
    readonly decode_i64: (a: number, b: number) => [bigint, number, number];
    readonly decode_u128: (a: number, b: number) => [bigint, bigint, number, number];
    readonly digest: (a: number, b: number, c: number) => [number, number];
    readonly digest_later: (a: any) => any;
    readonly digest_text: (a: number, b: number) => [number, number];
    readonly hasher_finish: (a: number) => [number, number];
    readonly hasher_length: (a: number) => bigint;
    readonly hasher_new: () => number;
    readonly hasher_update: (a: number, b: number, c: number) => void;
    readonly ledger_append: (a: number, b: number, c: number) => number;
    readonly ledger_new: (a: number, b: number) => [number, number, number];
    readonly ledger_public_key: (a: number) => [number, number];
    readonly ledger_receipt: (a: number, b: number, c: bigint) => [number, number, number, number];
    readonly ledger_root: (a: number) => [number, number];
    readonly mul_div: (a: bigint, b: bigint, c: bigint, d: bigint) => [bigint, bigint];
    readonly saturate: (a: number) => number;
    readonly verify_receipt: (a: number, b: number, c: number, d: number, e: number, f: number) => [bigint, number, number];
    readonly verify_signature: (a: number, b: number, c: number, d: number, e: number, f: number) => [number, number, number];
    readonly wasm_bindgen__convert__closures_____invoke__h05f73f312563414d: (a: number, b: number, c: any, d: any) => void;
    readonly wasm_bindgen__convert__closures_____invoke__hba0fd592a8b79fbe: (a: number, b: number, c: any) => [number, number];
    readonly __wbindgen_exn_store: (a: number) => void;
    readonly __externref_table_alloc: () => number;
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __wbindgen_destroy_closure: (a: number, b: number) => void;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path?: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;
