#pragma once

#include <elf.h>

#include <string>
#include <vector>

#include "unit/bytes.h"

namespace proflens {

// A 64-bit program whose code is the 64 KiB from `text_address` on, at file offset `text_offset`.
struct ElfImage {
  static constexpr uint64_t text_address = 0x401000;
  static constexpr uint64_t text_offset = 0x1000;
  static constexpr uint64_t text_size = 0x10000;

  struct Function {
    std::string name;
    uint64_t address;
    uint64_t size;
  };

  uint16_t machine = EM_X86_64;
  std::string debug_frame;
  std::vector<Function> functions;

  std::string bytes() const {
    std::string file(text_offset, '\0');
    std::string strings(1, '\0');
    const auto add_string = [&](const std::string& text) {
      strings += text + '\0';
      return static_cast<uint32_t>(strings.size() - text.size() - 1);
    };
    std::string sections = bytes_of(Elf64_Shdr{});
    const auto add_section = [&](Elf64_Shdr header, const std::string& content) {
      header.sh_offset = file.size();
      header.sh_size = content.size();
      sections += bytes_of(header);
      file += content + std::string(-content.size() % 8, '\0');
    };
    std::string symbols = bytes_of(Elf64_Sym{});
    for (const auto& [name, address, size] : functions) {
      symbols += bytes_of(
          Elf64_Sym{add_string(name), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, 1, address, size});
    }
    constexpr uint16_t strings_index = 4;
    add_section({add_string(".text"), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, text_address},
                std::string(text_size, '\0'));
    add_section({add_string(".debug_frame"), SHT_PROGBITS}, debug_frame);
    add_section({.sh_name = add_string(".symtab"),
                 .sh_type = SHT_SYMTAB,
                 .sh_link = strings_index,
                 .sh_entsize = sizeof(Elf64_Sym)},
                symbols);
    add_section({add_string(".strtab"), SHT_STRTAB}, strings);

    const std::string headers = bytes_of(
        Elf64_Ehdr{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_DYN,
                   .e_machine = machine,
                   .e_version = EV_CURRENT,
                   .e_phoff = sizeof(Elf64_Ehdr),
                   .e_shoff = file.size(),
                   .e_ehsize = sizeof(Elf64_Ehdr),
                   .e_phentsize = sizeof(Elf64_Phdr),
                   .e_phnum = 1,
                   .e_shentsize = sizeof(Elf64_Shdr),
                   .e_shnum = strings_index + 1,
                   .e_shstrndx = strings_index},
        Elf64_Phdr{PT_LOAD, PF_R | PF_X, text_offset, text_address, 0, text_size, text_size});
    return file.replace(0, headers.size(), headers) + sections;
  }
};

}  // namespace proflens
