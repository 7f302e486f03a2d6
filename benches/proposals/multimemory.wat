;; A load and a store in a second memory.
(module
  (memory 1)
  (memory $second 1)
  (func (export "run") (param $n i32) (result i32) (local $x i32)
    (loop $again
      (local.set $x (i32.and (i32.shl (local.get $n) (i32.const 2)) (i32.const 4095)))
      (i32.store $second (local.get $x) (i32.add (i32.load $second (local.get $x)) (local.get $n)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $x)))
