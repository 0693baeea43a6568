package api

func keyOrWorld(key int64, world string) int64 {
	if world != "" {
		return WorldKey(world)
	}
	return key
}

func checkKeyOrWorld(key int64, world string) *Refusal {
	switch {
	case world == "":
		return id("key", key)
	case key != 0:
		return Refuse(Code_INVALID, "world", "cannot be set beside key")
	}
	return CheckLabel("world", world)
}

func (r *DeleteWorldRequest) appendKeys(keys []int64) []int64 {
	return append(keys, keyOrWorld(0, r.GetWorld()))
}

func (r *DeleteWorldRequest) validate() *Refusal { return CheckLabel("world", r.World) }
