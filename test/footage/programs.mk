# The reader of videos and photos alone, without the face models.

READER_OBJS = $(patsubst %,src/footage/%.o,account container cuts extent facts joins jpeg_scan packets \
	photo photo_library photo_list picture recording salvage timeline tone_map video)

build/bin/read-frames: PLAIN_LIBS := $(CLIENT_LIBS) $(PLAIN_LIBS)
build/bin/read-frames: test/footage/read_frames.o $(READER_OBJS) build/libfacevw.a
	$(LINK_PROGRAM)

ifeq ($(FOOTAGE),yes)
test-programs: build/bin/read-frames
endif
