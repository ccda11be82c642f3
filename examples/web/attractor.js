// Runs attractor.wgsl, which `samebits emit` made from attractor.comp, draws it, and shows its digest.
import { blake3 } from "./blake3.js";

const [GROUPS, SIDE, STEPS, STEPS_PER_FRAME] = [16, 512, 1000, 50];
const PARTICLE_BYTES = GROUPS * 64 * 16;
const PICTURE_BYTES = SIDE * SIDE * 8;

const element = (id) => document.getElementById(id);

/** Brighter for more hops, and from amber to blue as they grow longer. It has no part in the digest. */
function draw(picture, steps) {
  const image = new ImageData(SIDE, SIDE);
  for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
    const hops = picture[2 * pixel];
    const light = 1 - Math.exp((-0.07 * hops * STEPS) / steps);
    const length = Math.min(picture[2 * pixel + 1] / Math.max(hops, 1) / 800, 1);
    const colour = [1 - 0.8 * length * length, 0.75 - 1.5 * length * (1 - length), 0.2 + 0.8 * length];
    image.data.set([...colour.map((part) => 255 * (part * light ** 0.6 + 0.3 * light ** 6)), 255], 4 * pixel);
  }
  element("picture").getContext("2d").putImageData(image, 0, 0);
}

async function simulate() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("This browser has no WebGPU. It is offered only to https:// and to localhost.");
  element("adapter").textContent = `${adapter.info.vendor} ${adapter.info.architecture}`;
  const device = await adapter.requestDevice();

  const response = await fetch("attractor.wgsl");
  if (!response.ok) throw new Error("attractor.wgsl is missing. Run scripts/build web, and serve build/web.");
  const module = device.createShaderModule({ code: await response.text() });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint: "main" } });

  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const particles = device.createBuffer({ size: PARTICLE_BYTES, usage: STORAGE | COPY_SRC });
  const picture = device.createBuffer({ size: PICTURE_BYTES, usage: STORAGE | COPY_SRC });
  const both = device.createBuffer({ size: PARTICLE_BYTES + PICTURE_BYTES, usage: MAP_READ | COPY_DST });
  // WebGPU has no push constants. The header of attractor.wgsl says to bind them after the shader's own bindings.
  const clock = device.createBuffer({ size: 16, usage: UNIFORM | COPY_DST });
  device.queue.writeBuffer(clock, 0, Uint32Array.of(STEPS_PER_FRAME));
  const entries = [particles, picture, clock].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const bindings = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });

  let bytes;
  for (let steps = STEPS_PER_FRAME; steps <= STEPS; steps += STEPS_PER_FRAME) {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    pass.dispatchWorkgroups(GROUPS);
    pass.end();
    encoder.copyBufferToBuffer(particles, 0, both, 0, PARTICLE_BYTES);
    encoder.copyBufferToBuffer(picture, 0, both, PARTICLE_BYTES, PICTURE_BYTES);
    device.queue.submit([encoder.finish()]);

    await both.mapAsync(GPUMapMode.READ);
    bytes = both.getMappedRange().slice(0);
    both.unmap();
    draw(new Uint32Array(bytes, PARTICLE_BYTES), steps);
    element("steps").textContent = `${steps} of ${STEPS}`;
  }
  return blake3(new Uint8Array(bytes)); // As `samebits run` has it: over the writable bindings, in order.
}

function conclude(state, words) {
  element("verdict").className = state;
  element("verdict").textContent = words;
}

try {
  const digest = await simulate();
  element("digest").textContent = digest;
  if (digest === element("expected").textContent) conclude("same", "The same bits.");
  else conclude("failed", "The bits differ. Please report this, with the name of your GPU and browser.");
} catch (error) {
  conclude("failed", error.message);
}
