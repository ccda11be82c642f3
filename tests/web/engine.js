// The least of an engine: it loads WGSL as anyone's would be loaded, and runs one dispatch.

const fromHex = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const ROW_BYTES = 256; // The least that a copy from a texture takes.

const adapter = await navigator.gpu.requestAdapter();
const device = await adapter.requestDevice();

/** Each gives its resource, what records its copy, and what picks its bytes from that. */
function buffer({ hex }) {
  const bytes = fromHex(hex);
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const buffer = device.createBuffer({ size: bytes.length, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
  device.queue.writeBuffer(buffer, 0, bytes);
  const copy = (encoder, to) => encoder.copyBufferToBuffer(buffer, 0, to, 0, bytes.length);
  return { resource: { buffer }, size: bytes.length, copy, pick: toHex };
}

function texture({ hex, format, size, view }) {
  const bytes = fromHex(hex);
  const { STORAGE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const dimension = view.slice(0, 2);
  const texture = device.createTexture({ size, format, dimension, usage: STORAGE_BINDING | COPY_SRC | COPY_DST });
  const [rowsPerImage, rows] = [size[1], size[1] * size[2]];
  const bytesPerRow = bytes.length / rows;
  device.queue.writeTexture({ texture }, bytes, { bytesPerRow, rowsPerImage }, size);
  const copy = (encoder, buffer) =>
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: ROW_BYTES, rowsPerImage }, size);
  const pick = (all) => toHex(all.filter((_, n) => n % ROW_BYTES < bytesPerRow));
  return { resource: texture.createView({ dimension: view }), size: rows * ROW_BYTES, copy, pick };
}

/** The bytes of each binding afterwards. */
export async function run({ code, entryPoint, constants, groups, bindings }) {
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  if (messages.length) throw new Error(messages.map((each) => `line ${each.lineNum}: ${each.message}`).join("\n"));
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint, constants } });

  device.pushErrorScope("validation");
  const bound = bindings.map((each) => ({ ...each, ...(each.format ? texture(each) : buffer(each)) }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  for (const [group, entries] of Map.groupBy(bound, (each) => each.group))
    pass.setBindGroup(group, device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries }));
  pass.dispatchWorkgroups(...groups);
  pass.end();
  for (const each of bound) {
    each.result = device.createBuffer({ size: each.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    each.copy(encoder, each.result);
  }
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);

  await Promise.all(bound.map((each) => each.result.mapAsync(GPUMapMode.READ)));
  return bound.map((each) => each.pick(new Uint8Array(each.result.getMappedRange())));
}
