//! Every language earns every verdict. Each has one program, whose input's first line says what to
//! do: 1 print 3, 2 print 4, 3 fail, 4 spin, 5 fill a gigabyte, 6 recurse, 7 add up the other lines.

use crate::support::{Desk, needs};

const DEPTH: &str = "100000";

/// `error` is what the message of the failure must name.
#[track_caller]
fn earns_every_verdict(id: &str, name: &str, error: &str, source: &str) {
    let desk = Desk::new();
    let numbers = format!("7\n{}", "123456789\n".repeat(1_000_000));
    desk.pair("t/1", "1\n", "3").pair("t/2", "2\n", "3").pair("t/3", "3\n", "3");
    desk.pair("t/5", "5\n", "3").pair("t/6", "6\n", DEPTH).pair("t/7", numbers, "123456789000000");
    desk.pair("slow/4", "4\n", "3").write(name, source.replace("DEPTH", DEPTH));
    // Only a variant, which has no extension of its own, needs to be asked for.
    let flag = if ["pypy", "mono", "ldc"].contains(&id) {
        format!("--language {id}")
    } else {
        String::new()
    };

    let ran = desk.run(&format!("t {name} {flag} -t 60")).cases_are("AC WA RTE MLE AC AC");
    let run = ran.json()["runs"][0].clone();
    assert_eq!(run["language"], id);
    assert!(run["cases"][2]["message"].as_str().unwrap().contains(error), "{}", run["cases"][2]);
    ran.omits("the sandbox denied");
    desk.run(&format!("slow {name} {flag} -t 0.3")).cases_are("TLE");

    let ran =
        desk.write(name, "<?php this is ( not a program\n").run(&format!("slow {name} {flag}"));
    let message = ran.runs_are("CE").json()["runs"][0]["message"].to_string();
    assert!(message.contains(name), "{message}");
}

#[test]
fn c() {
    needs!("gcc");
    earns_every_verdict(
        "c",
        "a.c",
        "Assertion",
        r#"
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
int deep(int n) { volatile int kept[50] = {1}; return n ? deep(n - 1) + kept[0] : 0; }
int main() {
    long long mode, sum = 0, next;
    scanf("%lld", &mode);
    assert(mode != 3);
    if (mode == 4) for (volatile long i = 0; i < 20000000000; i++) {}
    if (mode == 5) { volatile char *all = malloc(1 << 30); for (int i = 0; i < 1 << 30; i += 4096) all[i] = 1; }
    while (scanf("%lld", &next) == 1) sum += next;
    printf("%lld\n", mode == 6 ? deep(DEPTH) : mode == 7 ? sum : mode + 2);
}"#,
    );
}

#[test]
fn cpp() {
    needs!("g++");
    earns_every_verdict(
        "cpp",
        "a.cpp",
        "std::out_of_range",
        r#"
#include <cstdio>
#include <vector>
int deep(int n) { volatile int kept[50] = {1}; return n ? deep(n - 1) + kept[0] : 0; }
int main() {
    long long mode, sum = 0, next;
    scanf("%lld", &mode);
    std::vector<char> all(mode == 5 ? 1 << 30 : 1, 1);
    if (mode == 3) return all.at(mode);
    if (mode == 4) for (volatile long i = 0; i < 20000000000; i = i + 1) {}
    while (scanf("%lld", &next) == 1) sum += next;
    printf("%lld\n", mode == 6 ? deep(DEPTH) : mode == 7 ? sum : mode + 1 + all[mode - 1 & 0]);
}"#,
    );
}

#[test]
fn rust() {
    needs!("rustc");
    earns_every_verdict(
        "rust",
        "a.rs",
        "panicked at a.rs:",
        r#"
use std::hint::black_box;
fn deep(n: u64) -> u64 { if n == 0 { 0 } else { black_box(deep(n - 1)) + black_box([1; 20])[0] } }
fn main() {
    let mut numbers = std::io::stdin().lines().map(|line| line.unwrap().parse::<u64>().unwrap());
    println!("{}", match numbers.next().unwrap() {
        3 => panic!("on purpose"),
        4 => (0..50_000_000_000u64).map(black_box).max().unwrap(),
        5 => black_box(vec![1u8; 1 << 30]).len() as u64,
        6 => deep(DEPTH),
        7 => numbers.sum(),
        mode => mode + 2,
    });
}"#,
    );
}

const PYTHON: &str = "
import sys, time
sys.setrecursionlimit(10 ** 6)
def deep(n): return deep(n - 1) + 1 if n else 0
mode = int(input())
if mode == 3: print(1 // 0)
while mode == 4 and time.process_time() < 20: pass
if mode == 5: kept = [bytearray(b'x') * 2 ** 20 for _ in range(1024)]
print(deep(DEPTH) if mode == 6 else sum(map(int, sys.stdin)) if mode == 7 else mode + 2)
";

#[test]
fn python() {
    needs!("python3");
    earns_every_verdict("python3", "a.py", "ZeroDivisionError", PYTHON);
}

#[test]
fn pypy() {
    needs!("pypy3");
    earns_every_verdict("pypy", "a.py", "ZeroDivisionError", PYTHON);
}

#[test]
fn java() {
    needs!("javac");
    earns_every_verdict(
        "java",
        "a.java",
        "java.lang.ArithmeticException",
        r#"
import java.io.*;
public class Main {
    static int deep(int n) { return n == 0 ? 0 : deep(n - 1) + 1; }
    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        int mode = Integer.parseInt(in.readLine());
        if (mode == 3) System.out.println(1 / (mode - 3));
        for (long start = System.nanoTime(); mode == 4 && System.nanoTime() - start < 30e9;) {}
        if (mode == 5) System.out.println(new byte[1024][1 << 20].length);
        System.out.println(mode == 6 ? deep(DEPTH) : mode == 7 ? in.lines().mapToLong(Long::parseLong).sum() : mode + 2);
    }
}"#,
    );
}

#[test]
fn kotlin() {
    needs!("kotlinc");
    earns_every_verdict(
        "kotlin",
        "a.kt",
        "java.lang.IllegalStateException",
        r#"
package contest.a
fun deep(n: Int): Int = if (n == 0) 0 else deep(n - 1) + 1
fun main() {
    val mode = readln().toInt()
    check(mode != 3)
    val start = System.nanoTime()
    while (mode == 4 && System.nanoTime() - start < 30e9) {}
    if (mode == 5) println(Array(1024) { ByteArray(1 shl 20) }.size)
    println(when (mode) { 6 -> deep(DEPTH); 7 -> generateSequence(::readLine).sumOf { it.toLong() }; else -> mode + 2 })
}"#,
    );
}

#[test]
fn javascript() {
    needs!("node");
    earns_every_verdict(
        "javascript",
        "a.js",
        "TypeError",
        r#"
const [mode, ...rest] = require('fs').readFileSync(0, 'utf8').split('\n').map(Number);
const deep = n => n ? deep(n - 1) + 1 : 0;
if (mode == 3) null.field;
while (mode == 4 && process.uptime() < 30) {}
if (mode == 5) console.log(Buffer.alloc(1 << 30, 1).length);
console.log(mode == 6 ? deep(DEPTH) : mode == 7 ? rest.reduce((a, b) => a + b) : mode + 2);"#,
    );
}

#[test]
fn go() {
    needs!("go");
    earns_every_verdict(
        "go",
        "a.go",
        "panic: runtime error: index out of range",
        r#"
package main
import ("bufio"; "bytes"; "fmt"; "os"; "time")
func deep(n int) int { if n == 0 { return 0 }; return deep(n-1) + 1 }
func main() {
    in := bufio.NewReader(os.Stdin)
    var mode, sum, next int
    fmt.Fscan(in, &mode)
    for start := time.Now(); mode == 4 && time.Since(start) < 30*time.Second; {}
    switch mode {
    case 3: fmt.Println(os.Args[mode])
    case 5: fmt.Println(len(bytes.Repeat([]byte{1}, 1<<30)))
    case 6: fmt.Println(deep(DEPTH))
    case 7: for { if read, _ := fmt.Fscan(in, &next); read == 0 { break }; sum += next }; fmt.Println(sum)
    default: fmt.Println(mode + 2)
    }
}"#,
    );
}

const CSHARP: &str = r#"
using System;
using System.Linq;
class Solution {
    static int Deep(int n) { return n == 0 ? 0 : Deep(n - 1) + 1; }
    static void Main() {
        int mode = int.Parse(Console.ReadLine());
        if (mode == 3) throw new InvalidOperationException("on purpose");
        for (int start = Environment.TickCount; mode == 4 && Environment.TickCount - start < 30000;) {}
        if (mode == 5) Console.WriteLine(Enumerable.Range(0, 512).Select(_ => new string('x', 1 << 20)).ToList().Count);
        var sum = new System.Numerics.BigInteger(0);
        for (string line; (line = Console.ReadLine()) != null;) sum += long.Parse(line);
        Console.WriteLine(mode == 6 ? Deep(DEPTH) : mode == 7 ? sum : mode + 2);
    }
}"#;

#[test]
fn csharp() {
    needs!("dotnet");
    earns_every_verdict("csharp", "a.cs", "System.InvalidOperationException", CSHARP);
}

#[test]
fn mono() {
    needs!("mcs");
    earns_every_verdict("mono", "a.cs", "System.InvalidOperationException", CSHARP);
}

#[test]
fn pascal() {
    needs!("fpc");
    earns_every_verdict("pascal", "a.pas", "EDivByZero", "
uses sysutils, math;
function deep(n: longint): longint; begin if n = 0 then deep := 0 else deep := deep(n - 1) + 1 end;
var mode, sum, next: int64; all: array of int64;
begin
  readln(mode);
  sum := 0;
  next := GetTickCount64;
  while (mode = 4) and (GetTickCount64 - next < 30000) do;
  if mode = 3 then writeln(1 div (mode - 3));
  if mode = 5 then setlength(all, 1 shl 27);
  while not eof do begin readln(next); sum += next end;
  if mode = 6 then writeln(deep(DEPTH)) else if mode = 7 then writeln(sum) else writeln(max(mode + 2, 0))
end.");
}

#[test]
fn haskell() {
    needs!("ghc");
    earns_every_verdict(
        "haskell",
        "a.hs",
        "divide by zero",
        "
import Data.Array.Unboxed
import qualified Data.ByteString.Char8 as B
import Data.List
deep :: Int -> Int
deep n = if n == 0 then 0 else 1 + deep (n - 1)
main = do
  mode : rest <- map (maybe 0 fst . B.readInt) . B.lines <$> B.getContents
  print $ case mode of
    3 -> 1 `div` (mode - 3)
    4 -> foldl' (\\a b -> (a * b + 1) `mod` 1000003) 0 [1 .. mode * 1000000000]
    5 -> (listArray (0, 2 ^ 27) [1 ..] :: UArray Int Int) ! mode
    6 -> deep DEPTH
    7 -> foldl' (+) 0 rest
    _ -> mode + 2
",
    );
}

#[test]
fn ocaml() {
    needs!("ocamlopt");
    earns_every_verdict(
        "ocaml",
        "a.ml",
        "Not_found",
        "
let rec deep n = if n = 0 then 0 else 1 + deep (n - 1)
let rec add sum = match read_int () with next -> add (sum + next) | exception End_of_file -> sum
let () = print_int (match read_int () with
  | 3 -> raise Not_found
  | 4 -> while Sys.time () < 20. do () done; 0
  | 5 -> Bytes.length (Bytes.make (1 lsl 30) 'x')
  | 6 -> deep DEPTH
  | 7 -> add 0
  | mode -> mode + 2)
",
    );
}

const D: &str = r#"
import core.time, std.conv, std.stdio, std.string;
int deep(int n) { return n == 0 ? 0 : deep(n - 1) + 1; }
void main() {
    long mode = readln.strip.to!long, sum = 0;
    if (mode == 3) throw new Exception("on purpose");
    for (auto start = MonoTime.currTime; mode == 4 && MonoTime.currTime - start < 30.seconds;) {}
    if (mode == 5) { auto all = new char[1 << 30]; writeln(all[mode] + 0); }
    foreach (line; stdin.byLine) sum += line.to!long;
    writeln(mode == 6 ? deep(DEPTH) : mode == 7 ? sum : mode + 2);
}"#;

#[test]
fn d() {
    needs!("gdc");
    earns_every_verdict("d", "a.d", "object.Exception: on purpose", D);
}

#[test]
fn ldc() {
    needs!("ldc2");
    earns_every_verdict("ldc", "a.d", "object.Exception: on purpose", D);
}

#[test]
fn ruby() {
    needs!("ruby");
    earns_every_verdict(
        "ruby",
        "a.rb",
        "ZeroDivisionError",
        "
require 'set'
def deep(n) n == 0 ? 0 : deep(n - 1) + 1 end
mode = gets.to_i
puts 1 / 0 if mode == 3
nil while mode == 4 && Process.times.utime < 20
puts ('x' * 2**30).size if mode == 5
puts mode == 6 ? deep(DEPTH) : mode == 7 ? $stdin.each_line.sum(&:to_i) : mode + 2
",
    );
}

/// Some builds of Ruby touch every page of a bounded stack.
#[test]
fn rubys_stack_is_not_counted_as_its_memory() {
    needs!("ruby");
    let desk = Desk::with_sum();
    let is_harmless = "[Process::RLIM_INFINITY, 8 << 20].include?(Process.getrlimit(:STACK)[0])";
    desk.write("a.rb", format!("big = 'x' * (200 << 20); puts 3 if {is_harmless}"));
    for start in ["", "ulimit -s 1000000 &&"] {
        desk.shell(&format!("{start} $JUDGE run t a.rb -c 'ruby a.rb' -t 20")).exits(0);
    }
}

#[test]
fn php() {
    needs!("php");
    earns_every_verdict(
        "php",
        "a.php",
        "DivisionByZeroError",
        "<?php
function deep($n) { return $n ? deep($n - 1) + 1 : 0; }
$mode = (int) fgets(STDIN);
if ($mode == 3) echo intdiv(1, 0);
for ($start = time(); $mode == 4 && time() - $start < 30;) {}
if ($mode == 5) echo strlen(str_repeat('x', 1 << 30));
for ($sum = 0; $line = fgets(STDIN);) $sum += (int) $line;
echo $mode == 6 ? deep(DEPTH) : ($mode == 7 ? $sum : $mode + 2);
",
    );
}

#[test]
fn perl() {
    needs!("perl");
    earns_every_verdict(
        "perl",
        "a.pl",
        "Illegal division by zero at a.pl line",
        "
use strict;
sub deep { my $n = shift; $n ? deep($n - 1) + 1 : 0 }
my ($mode, $sum) = (<STDIN> + 0, 0);
print 1 / ($mode - 3) if $mode == 3;
1 while $mode == 4 && (times)[0] < 20;
print length('x' x ($mode * 2 ** 28)) if $mode == 5;
$sum += $_ while <STDIN>;
print $mode == 6 ? deep(DEPTH) : $mode == 7 ? $sum : $mode + 2;
",
    );
}

#[test]
fn shell() {
    needs!("bash", "awk");
    // A call takes Bash time in proportion to its depth, so it goes a twentieth as deep.
    earns_every_verdict(
        "bash",
        "a.sh",
        "exit status 127",
        r#"
deep() { if (($1)); then deep $(($1 - 20)); ((depth += 20)); fi; }
read -r mode
case $mode in
    3) no-such-command ;;
    4) (while ((SECONDS < 30)); do :; done) ;;
    5) head -c 1G /dev/zero | tail -c 1G | wc -c ;;
    6) deep DEPTH; echo "$depth" ;;
    7) awk '{ sum += $1 } END { printf "%.0f", sum }' ;;
    *) cat <(echo $((mode + 2))) ;;
esac"#,
    );
}
