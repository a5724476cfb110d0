//! The stepper and the registers of AArch64.

use super::page::{CODE, DATA, DATA_SIZE, SAVED_SIZE};

pub(super) const BREAKPOINT: &[u8] = &0xd420_0000_u32.to_le_bytes();
/// How far a process is past a breakpoint when it stops.
pub(super) const PAST_BREAKPOINT: u64 = 0;
pub(super) const SYSTEM_CALL: &[u8] = &0xd400_0001_u32.to_le_bytes();

// It uses no stack, since a program may read what the loader has left there. `x9` is the step. It
// ends with `ret`, since a guarded page takes a jump only at a landing pad.
std::arch::global_asm!(
    ".pushsection .rodata",
    ".balign 4",
    ".globl judge_stepper, judge_stepper_end",
    ".hidden judge_stepper, judge_stepper_end",
    "judge_stepper:",
    "2: ldp x8, x0, [x9]",
    "ldp x1, x2, [x9, 16]",
    "ldp x3, x4, [x9, 32]",
    "svc 0",
    "ldr x1, [x9, 48]",
    "str w0, [x1]",
    "ldr x1, [x9, 56]",
    "cbz x0, 3f",
    "ldr x1, [x9, 64]",
    "tbz x0, 63, 3f",
    "ldr x1, [x9, 72]",
    "3: mov x9, x1",
    "cbnz x9, 2b",
    "adr x9, 2b + {distance}",
    "add x1, x9, {saved}",
    "mov x2, {wiped}",
    "4: str xzr, [x1], 8",
    "sub x2, x2, 8",
    "cbnz x2, 4b",
    "ldr x17, [x9]",
    "ldp x0, x1, [x9, 8]",
    "ldp x2, x3, [x9, 24]",
    "ldp x4, x8, [x9, 40]",
    "ldr x9, [x9, 56]",
    "ret x17",
    "judge_stepper_end:",
    ".popsection",
    saved = const SAVED_SIZE,
    wiped = const DATA_SIZE - SAVED_SIZE,
    distance = const DATA - CODE,
);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Registers(libc::user_regs_struct);

impl Registers {
    pub(super) fn place(&self) -> u64 {
        self.0.pc
    }

    pub(super) fn at(mut self, place: u64) -> Self {
        self.0.pc = place;
        self
    }

    pub(super) fn calling(mut self, number: libc::c_long, arguments: [u64; 6]) -> Self {
        self.0.regs[..6].copy_from_slice(&arguments);
        self.0.regs[8] = number as u64;
        self
    }

    pub(super) fn with_result(mut self, result: u64) -> Self {
        self.0.regs[0] = result;
        self
    }

    pub(super) fn at_step(mut self, step: u64) -> Self {
        self.0.regs[9] = step;
        self.at(CODE)
    }

    /// Those that the stepper changes, as it takes them back.
    pub(super) fn saved(&self) -> [u64; 8] {
        let x = &self.0.regs;
        [self.0.pc, x[0], x[1], x[2], x[3], x[4], x[8], x[9]]
    }
}
