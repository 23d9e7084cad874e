# The C programs that benchmarks run.

bench-programs: build/bench/synthetic-words build/bench/time-kmeans build/bin/decode-images \
	build/bench/read-codes

build/bin/decode-images: src/tools/bench/decode_images.o build/libfacevw.a
	$(LINK_PROGRAM)

build/bench/synthetic-words: src/tools/bench/synthetic_words.o build/libfacevw.a
	$(LINK_PROGRAM)

# Not LINK_PROGRAM: its reference BLAS would take OpenBLAS's place under Faiss.
build/bench/time-kmeans: src/tools/bench/time_kmeans.cpp build/libfacevw.a
	mkdir -p $(@D) && $(CXX) -std=c++17 -O2 -Wall -Wextra -fopenmp -Isrc/core $^ \
		-lfaiss -lopenblas -lvl -o $@

build/bench/read-codes: src/tools/bench/read_codes.o build/libfacevw.a
	$(LINK_PROGRAM)
