demo-programs: build/bin/draw-faces

build/bin/draw-faces: src/tools/demo/draw_faces.o src/tools/demo/portrait.o
	$(LINK_PROGRAM)
