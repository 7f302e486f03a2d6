;; One sign extension in a chain of arithmetic.
(module
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (local.set $x (i32.extend8_s (i32.add (i32.mul (local.get $x) (i32.const 31)) (local.get $n))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
