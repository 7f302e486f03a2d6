;; Engines with a draft of SIMD lack popcnt, one of the last instructions added.
(module (func (drop (i8x16.popcnt (i8x16.splat (i32.const 0))))))
