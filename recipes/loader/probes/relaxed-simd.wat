(module (func (drop (i32x4.relaxed_trunc_f32x4_s (i8x16.splat (i32.const 0))))))
