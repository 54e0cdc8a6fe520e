# Compiles the pages' sources into the program, with no need for Node.js.
find_program(ESBUILD esbuild REQUIRED)
file(GLOB_RECURSE web_modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/src/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web_modules})

# Embeds a module of web/src and all that it imports, as one script.
function(proflens_embed_script library name entry)
  execute_process(COMMAND ${ESBUILD} ${entry} --bundle --format=esm OUTPUT_VARIABLE script
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web/src COMMAND_ERROR_IS_FATAL ANY)
  proflens_embed_text(${library} ${name} "${script}")
endfunction()

proflens_embed(page page_style web/src/page.css)
proflens_embed(page profile_page_style web/src/profile.css)
proflens_embed(page cover_page_style web/src/cover.css)
proflens_embed_script(page profile_page_script profile_main.js)
proflens_embed_script(views_flame flame_svg_script svg_main.js)
proflens_embed_script(page cover_page_script cover_main.js)
proflens_embed(page fleet_page_style web/src/fleet.css)
proflens_embed_script(page fleet_page_script fleet_main.js)
