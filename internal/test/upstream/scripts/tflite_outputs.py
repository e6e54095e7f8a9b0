"""Prints a microWakeWord model's output for each 10 ms of the samples on stdin.

It uses upstream's front end and TensorFlow Lite's reference kernels. Where no
inference ends, it prints 0.
"""

import importlib
import sys

# Imported by name, because only the test's own environment has them.
np = importlib.import_module("numpy")
litert = importlib.import_module("ai_edge_litert.interpreter")
pymicro_features = importlib.import_module("pymicro_features")

FRAME_BYTES = 320


def main(model: str) -> None:
    interpreter = litert.Interpreter(
        model, experimental_op_resolver_type=litert.OpResolverType.BUILTIN_REF
    )
    interpreter.allocate_tensors()
    (source,) = interpreter.get_input_details()
    (result,) = interpreter.get_output_details()
    input_scale, input_zero = source["quantization"]
    output_scale, output_zero = result["quantization"]

    frontend = pymicro_features.MicroFrontend()
    rows = []
    while frame := sys.stdin.buffer.read(FRAME_BYTES):
        if row := frontend.process_samples(frame).features:
            rows.append(row)
        if len(rows) < source["shape"][1]:
            print(0)
            continue
        # As in pymicro-wakeword, the loudest features wrap around.
        rounded = np.round(np.array([rows]) / input_scale + input_zero).astype(int)
        rows.clear()
        interpreter.set_tensor(source["index"], rounded.astype(source["dtype"]))
        interpreter.invoke()
        output = interpreter.get_tensor(result["index"]).item()
        print((output - output_zero) * output_scale)


if __name__ == "__main__":
    main(sys.argv[1])
