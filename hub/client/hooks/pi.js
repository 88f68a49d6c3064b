// Memory Hub for Pi. Written by `memory-hub connect pi`.
const COMMAND = ["memory-hub", "hook", "pi"];

export default function (pi) {}
