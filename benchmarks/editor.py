"""Times a slider's move to the editor's next preview, against one warm render: python benchmarks/editor.py"""

import statistics
import threading
import time

import horsemat as hm

MOVES = 60

for name in ("gold", "brick"):
    editor, shown = hm.edit(hm.presets[name]), threading.Event()
    editor._preview.observe(lambda _change, shown=shown: shown.set(), "png")
    slider = editor._form._rows["metallic"]._control.parts[0]
    moves, renders = [], []
    for move in range(MOVES):
        time.sleep(0.02)
        shown.clear()
        start = time.perf_counter()
        slider.value = 0.25 + 0.5 * (move % 2)
        shown.wait()
        moves.append(time.perf_counter() - start)
        time.sleep(0.02)
        start = time.perf_counter()
        hm.render(editor.material)
        renders.append(time.perf_counter() - start)
    move, render = (1000 * statistics.median(each) for each in (moves, renders))
    print(f"{name}: {move:.1f} ms to a preview, {render:.1f} ms a render ({move / render:.2f} x)")
    editor.close()
