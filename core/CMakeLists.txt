ecsnap_library(core
  SOURCES
    src/adapter.cpp src/backend.cpp src/block.cpp src/box.cpp src/budget.cpp src/buffer.cpp src/component.cpp
    src/component_registry.cpp src/entity_table.cpp src/error.cpp src/field_path.cpp src/formatter.cpp
    src/instructions.cpp src/key_table.cpp src/messages.cpp src/module.cpp src/past_pools.cpp src/pipeline.cpp
    src/pool.cpp src/pool_set.cpp src/row_index.cpp src/schema.cpp src/type_id.cpp src/type_info.cpp
    src/value.cpp src/value_list.cpp src/workers.cpp src/world.cpp src/world_adapter.cpp
    src/written_number.cpp
  USES tl::expected Boost::headers
  PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
