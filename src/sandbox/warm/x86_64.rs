//! The stepper and the registers of x86-64.

use super::page::{CODE, DATA, DATA_SIZE, SAVED_SIZE};

pub(super) const BREAKPOINT: &[u8] = &[0xcc];
/// How far a process is past a breakpoint when it stops.
pub(super) const PAST_BREAKPOINT: u64 = 1;
pub(super) const SYSTEM_CALL: &[u8] = &[0x0f, 0x05];

// It uses no stack, since a program may read what the loader has left there. `rbx` is the step.
std::arch::global_asm!(
    ".pushsection .rodata",
    ".globl judge_stepper, judge_stepper_end",
    ".hidden judge_stepper, judge_stepper_end",
    "judge_stepper:",
    "2: mov rax, [rbx]",
    "mov rdi, [rbx + 8]",
    "mov rsi, [rbx + 16]",
    "mov rdx, [rbx + 24]",
    "mov r10, [rbx + 32]",
    "mov r8, [rbx + 40]",
    "syscall",
    "mov rcx, [rbx + 48]",
    "mov [rcx], eax",
    "mov rcx, [rbx + 56]",
    "test rax, rax",
    "cmovg rcx, [rbx + 64]",
    "cmovs rcx, [rbx + 72]",
    "mov rbx, rcx",
    "test rbx, rbx",
    "jnz 2b",
    "movabs rbx, {data}",
    "lea rdi, [rbx + {saved}]",
    "mov ecx, {wiped}",
    "xor eax, eax",
    "rep stosb",
    "mov rax, [rbx + 8]",
    "mov rcx, [rbx + 16]",
    "mov rdx, [rbx + 24]",
    "mov rsi, [rbx + 32]",
    "mov rdi, [rbx + 40]",
    "mov r8, [rbx + 48]",
    "mov r10, [rbx + 56]",
    "mov r11, [rbx + 64]",
    "mov rbx, [rbx + 72]",
    "jmp [rip + judge_stepper + {distance}]",
    "judge_stepper_end:",
    ".popsection",
    data = const DATA,
    saved = const SAVED_SIZE,
    wiped = const DATA_SIZE - SAVED_SIZE,
    distance = const DATA - CODE,
);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Registers(libc::user_regs_struct);

impl Registers {
    pub(super) fn place(&self) -> u64 {
        self.0.rip
    }

    /// Goes on at `place`, with no system call to repeat.
    pub(super) fn at(mut self, place: u64) -> Self {
        (self.0.rip, self.0.orig_rax) = (place, u64::MAX);
        self
    }

    pub(super) fn calling(mut self, number: libc::c_long, arguments: [u64; 6]) -> Self {
        let own = &mut self.0;
        [own.rdi, own.rsi, own.rdx, own.r10, own.r8, own.r9] = arguments;
        self.with_result(number as u64)
    }

    pub(super) fn with_result(mut self, result: u64) -> Self {
        self.0.rax = result;
        self
    }

    pub(super) fn at_step(mut self, step: u64) -> Self {
        self.0.rbx = step;
        self.at(CODE)
    }

    /// Those that the stepper changes, as it takes them back.
    pub(super) fn saved(&self) -> [u64; 10] {
        let own = &self.0;
        [own.rip, own.rax, own.rcx, own.rdx, own.rsi, own.rdi, own.r8, own.r10, own.r11, own.rbx]
    }
}
