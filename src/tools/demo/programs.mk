demo-programs: build/bin/draw-faces build/bin/draw-scene

build/bin/draw-faces: src/tools/demo/draw_faces.o src/tools/demo/portrait.o
	$(LINK_PROGRAM)

build/bin/draw-scene: src/tools/demo/draw_scene.o src/tools/demo/portrait.o
	$(LINK_PROGRAM)
