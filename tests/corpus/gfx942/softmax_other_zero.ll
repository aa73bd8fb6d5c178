; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare !dbg !4 float @llvm.exp2.f32(float) #0

; Function Attrs: mustprogress norecurse nounwind willreturn
define amdgpu_kernel void @softmax_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree writeonly captures(none) %1, i32 inreg %2, i32 inreg %3, ptr addrspace(1) inreg nofree readnone captures(none) %4, ptr addrspace(1) inreg nofree readnone captures(none) %5) local_unnamed_addr #1 !dbg !8 {
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !15
  %8 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %7), !dbg !15
  %9 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !16
  %10 = mul i32 %2, %9, !dbg !16
  %11 = and i32 %7, 63, !dbg !17
  %.masked = and i32 %8, 64, !dbg !17
  %12 = or disjoint i32 %.masked, %11, !dbg !17
  %13 = icmp slt i32 %12, %3, !dbg !18
  %14 = add i32 %12, %10, !dbg !19
  %15 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !20
  %16 = shl i32 %14, 2, !dbg !20
  %17 = select i1 %13, i32 %16, i32 -2147483648, !dbg !20
  %18 = tail call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %15, i32 %17, i32 0, i32 0), !dbg !20
  %19 = bitcast float %18 to <1 x float>, !dbg !20
  %20 = extractelement <1 x float> %19, i64 0, !dbg !20
  %21 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %20, i32 280, i32 15, i32 15, i1 true), !dbg !21
  %22 = tail call float @llvm.maxnum.f32(float %20, float %21), !dbg !26
  %23 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %22, i32 276, i32 15, i32 15, i1 true), !dbg !21
  %24 = tail call float @llvm.maxnum.f32(float %22, float %23), !dbg !26
  %25 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %24, i32 274, i32 15, i32 15, i1 true), !dbg !21
  %26 = tail call float @llvm.maxnum.f32(float %24, float %25), !dbg !26
  %27 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %26, i32 273, i32 15, i32 15, i1 true), !dbg !21
  %28 = tail call float @llvm.maxnum.f32(float %26, float %27), !dbg !26
  %29 = tail call float @llvm.amdgcn.update.dpp.f32(float %28, float %28, i32 322, i32 10, i32 15, i1 true), !dbg !21
  %30 = tail call float @llvm.maxnum.f32(float %28, float %29), !dbg !26
  %31 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %30, i32 323, i32 15, i32 15, i1 true), !dbg !21
  %32 = tail call float @llvm.maxnum.f32(float %30, float %31), !dbg !26
  %33 = tail call float @llvm.amdgcn.readlane.f32(float %32, i32 63), !dbg !21
  %34 = lshr i32 %8, 4, !dbg !21
  %35 = and i32 %34, 4, !dbg !21
  %36 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %35, !dbg !21
  %37 = insertelement <1 x float> poison, float %33, i64 0, !dbg !21
  store <1 x float> %37, ptr addrspace(3) %36, align 4, !dbg !21
  fence syncscope("workgroup") release, !dbg !21, !mmra !27
  tail call void @llvm.amdgcn.s.barrier(), !dbg !21
  fence syncscope("workgroup") acquire, !dbg !21, !mmra !27
  %38 = shl nuw nsw i32 %7, 2, !dbg !21
  %39 = and i32 %38, 4, !dbg !21
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %39, !dbg !21
  %41 = load <1 x float>, ptr addrspace(3) %40, align 4, !dbg !21
  %42 = extractelement <1 x float> %41, i64 0, !dbg !21
  %43 = bitcast float %42 to i32, !dbg !21
  %44 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %43, i32 177, i32 15, i32 15, i1 true), !dbg !21
  %45 = bitcast i32 %44 to float, !dbg !21
  %46 = tail call float @llvm.maxnum.f32(float %42, float %45), !dbg !26
  %47 = fsub float %20, %46, !dbg !28
  %48 = fmul float %47, f0x3FB8AA3B, !dbg !29
  %49 = tail call float @llvm.exp2.f32(float %48), !dbg !29
  fence syncscope("workgroup") release, !dbg !30, !mmra !27
  tail call void @llvm.amdgcn.s.barrier(), !dbg !30
  fence syncscope("workgroup") acquire, !dbg !30, !mmra !27
  %50 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %49, i32 280, i32 15, i32 15, i1 true), !dbg !30
  %51 = fadd float %50, %49, !dbg !32
  %52 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %51, i32 276, i32 15, i32 15, i1 true), !dbg !30
  %53 = fadd float %52, %51, !dbg !32
  %54 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %53, i32 274, i32 15, i32 15, i1 true), !dbg !30
  %55 = fadd float %54, %53, !dbg !32
  %56 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %55, i32 273, i32 15, i32 15, i1 true), !dbg !30
  %57 = fadd float %56, %55, !dbg !32
  %58 = tail call float @llvm.amdgcn.update.dpp.f32(float %57, float %57, i32 322, i32 10, i32 15, i1 true), !dbg !30
  %59 = fadd float %58, %57, !dbg !32
  %60 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %59, i32 323, i32 15, i32 15, i1 true), !dbg !30
  %61 = fadd float %60, %59, !dbg !32
  %62 = tail call float @llvm.amdgcn.readlane.f32(float %61, i32 63), !dbg !30
  %63 = insertelement <1 x float> poison, float %62, i64 0, !dbg !30
  store <1 x float> %63, ptr addrspace(3) %36, align 4, !dbg !30
  fence syncscope("workgroup") release, !dbg !30, !mmra !27
  tail call void @llvm.amdgcn.s.barrier(), !dbg !30
  fence syncscope("workgroup") acquire, !dbg !30, !mmra !27
  %64 = load <1 x float>, ptr addrspace(3) %40, align 4, !dbg !30
  %65 = extractelement <1 x float> %64, i64 0, !dbg !30
  %66 = bitcast float %65 to i32, !dbg !30
  %67 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %66, i32 177, i32 15, i32 15, i1 true), !dbg !30
  %68 = bitcast i32 %67 to float, !dbg !30
  %69 = fadd float %65, %68, !dbg !32
  %70 = fdiv float %49, %69, !dbg !33
  %71 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !15
  %72 = and i32 %8, 128, !dbg !15
  %73 = icmp eq i32 %72, 0, !dbg !15
  %74 = and i1 %73, %13, !dbg !15
  %75 = select i1 %74, i32 %16, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %70, ptr addrspace(8) %71, i32 %75, i32 0, i32 0), !dbg !15
  ret void, !dbg !34
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare float @llvm.amdgcn.update.dpp.f32(float, float, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #5

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maxnum.f32(float, float) #0

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #6

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.f32(float, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

; Function Attrs: convergent nocallback nofree nounwind willreturn memory(none)
declare float @llvm.amdgcn.readlane.f32(float, i32) #8

attributes #0 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #1 = { mustprogress norecurse nounwind willreturn "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #6 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #7 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #8 = { convergent nocallback nofree nounwind willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "softmax_other_zero.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = !DISubprogram(name: "llvm.exp2.f32", linkageName: "llvm.exp2.f32", scope: !1, file: !1, line: 11, type: !5, scopeLine: 11, spFlags: DISPFlagOptimized)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{!7, !7}
!7 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!8 = distinct !DISubprogram(name: "softmax_kernel", linkageName: "softmax_kernel", scope: !1, file: !1, line: 6, type: !9, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!9 = !DISubroutineType(cc: DW_CC_normal, types: !10)
!10 = !{null, !11, !11, !12, !12, !13, !13}
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !7, size: 64, dwarfAddressSpace: 1)
!12 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !14, size: 64, dwarfAddressSpace: 1)
!14 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!15 = !DILocation(line: 13, column: 5, scope: !8)
!16 = !DILocation(line: 7, column: 12, scope: !8)
!17 = !DILocation(line: 8, column: 11, scope: !8)
!18 = !DILocation(line: 9, column: 14, scope: !8)
!19 = !DILocation(line: 10, column: 22, scope: !8)
!20 = !DILocation(line: 10, column: 14, scope: !8)
!21 = !DILocation(line: 216, column: 16, scope: !22, inlinedAt: !24)
!22 = distinct !DILexicalBlockFile(scope: !8, file: !23, discriminator: 0)
!23 = !DIFile(filename: "standard.py", directory: "triton/language")
!24 = !DILocation(line: 11, column: 31, scope: !25)
!25 = distinct !DILexicalBlockFile(scope: !8, file: !1, discriminator: 0)
!26 = !DILocation(line: 196, column: 12, scope: !22, inlinedAt: !21)
!27 = !{!"amdgpu-synchronize-as", !"local"}
!28 = !DILocation(line: 11, column: 22, scope: !8)
!29 = !DILocation(line: 11, column: 15, scope: !8)
!30 = !DILocation(line: 314, column: 12, scope: !22, inlinedAt: !31)
!31 = !DILocation(line: 12, column: 13, scope: !25)
!32 = !DILocation(line: 287, column: 12, scope: !22, inlinedAt: !30)
!33 = !DILocation(line: 13, column: 34, scope: !8)
!34 = !DILocation(line: 6, column: 1, scope: !8)
