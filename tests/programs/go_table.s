# The tables of a stripped Go 1.26 program with one function, in which one call is inlined. A real
# one is too large to fuzz.
	.text
	.globl _start
_start:	.skip 32, 0x90

	.section .gopclntab, "a"
table:	.long 0xfffffff1
	.byte 0, 0, 1, 8
	.quad 1, 1, 0
	.quad names - table, units - table, files - table, values - table, index - table
names:	.asciz "main.outer"
inner:	.asciz "main.inner"
units:	.long 0
files:	.asciz "/src/main.go"
values:	.byte 0
frames:	.byte 2, 4, 16, 28, 0
file:	.byte 2, 32, 0
lines:	.byte 22, 8, 13, 8, 16, 16, 0
calls:	.byte 0, 8, 2, 8, 1, 16, 0
index:	.long 0, outer - index, 32
outer:	.long 0, 0, 0, 0, frames - values, file - values, lines - values, 3, 0, 9
	.byte 0, 0, 0, 4
	.long 0, 0, calls - values
	.long -1, -1, -1, 0
tree:	.long 0, inner - names, 2, 3
end:

	.data
	.quad table, names
	.skip 8 * 20
	.quad _start
	.skip 8 * 17
	.quad tree, end
	.skip 8 * 8
