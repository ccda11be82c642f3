// BLAKE3, as in its specification: the plain hash, with 32 bytes of output.

const IV = [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19];
const PERMUTATION = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8];
const [CHUNK_START, CHUNK_END, PARENT, ROOT] = [1, 2, 4, 8];
const [BLOCK_BYTES, CHUNK_BYTES] = [64, 1024];

// The words of the state that a round mixes: four columns, then four diagonals.
const QUARTETS = [
  [0, 4, 8, 12], [1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15],
  [0, 5, 10, 15], [1, 6, 11, 12], [2, 7, 8, 13], [3, 4, 9, 14],
];

const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

function compress(chain, block, counter, length, flags) {
  const v = Uint32Array.of(...chain, ...IV.slice(0, 4), counter, 0, length, flags);
  const mix = ([a, b, c, d], word, first, second) => {
    v[a] += v[b] + word;
    v[d] = rotate(v[d] ^ v[a], first);
    v[c] += v[d];
    v[b] = rotate(v[b] ^ v[c], second);
  };
  for (let round = 0; round < 7; round++) {
    QUARTETS.forEach((quartet, n) => {
      mix(quartet, block[2 * n], 16, 12);
      mix(quartet, block[2 * n + 1], 8, 7);
    });
    block = PERMUTATION.map((n) => block[n]);
  }
  return IV.map((_, n) => v[n] ^ v[n + 8]);
}

function hashChunk(bytes, number, root) {
  let chain = IV;
  for (let start = 0; start === 0 || start < bytes.length; start += BLOCK_BYTES) {
    const part = bytes.subarray(start, start + BLOCK_BYTES);
    const block = new Uint32Array(16);
    part.forEach((byte, n) => (block[n >> 2] |= byte << (8 * (n % 4))));
    const isLast = start + BLOCK_BYTES >= bytes.length;
    chain = compress(chain, block, number, part.length, (start ? 0 : CHUNK_START) | (isLast ? CHUNK_END | root : 0));
  }
  return chain;
}

// The left side is the most chunks that are a power of two and leave something for the right.
function hashTree(bytes, firstChunk, root) {
  if (bytes.length <= CHUNK_BYTES) return hashChunk(bytes, firstChunk, root);
  let chunks = 1;
  while (2 * chunks * CHUNK_BYTES < bytes.length) chunks *= 2;
  const left = hashTree(bytes.subarray(0, chunks * CHUNK_BYTES), firstChunk, 0);
  const right = hashTree(bytes.subarray(chunks * CHUNK_BYTES), firstChunk + chunks, 0);
  return compress(IV, [...left, ...right], 0, BLOCK_BYTES, PARENT | root);
}

/** The digest of a Uint8Array, in hexadecimal. */
export function blake3(bytes) {
  const digest = hashTree(bytes, 0, ROOT).flatMap((word) => [0, 8, 16, 24].map((shift) => (word >>> shift) & 255));
  return digest.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
