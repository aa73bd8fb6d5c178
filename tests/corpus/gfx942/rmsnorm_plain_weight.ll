; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress norecurse nounwind willreturn
define amdgpu_kernel void @rmsnorm_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree writeonly captures(none) %2, i32 inreg %3, i32 inreg %4, float inreg %5, ptr addrspace(1) inreg nofree readnone captures(none) %6, ptr addrspace(1) inreg nofree readnone captures(none) %7) local_unnamed_addr #0 !dbg !4 {
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !11
  %10 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %9), !dbg !12
  %11 = and i32 %10, 192, !dbg !11
  %12 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !17
  %13 = and i32 %9, 63, !dbg !18
  %14 = or disjoint i32 %11, %13, !dbg !18
  %15 = shl nuw nsw i32 %14, 1, !dbg !18
  %16 = icmp slt i32 %15, %4, !dbg !19
  %17 = mul i32 %3, %12, !dbg !20
  %18 = add i32 %15, %17, !dbg !21
  %19 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !22
  %20 = shl i32 %18, 1, !dbg !22
  %21 = select i1 %16, i32 %20, i32 -2147483648, !dbg !22
  %22 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %19, i32 %21, i32 0, i32 0), !dbg !22
  %23 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !23
  %24 = shl nuw nsw i32 %14, 2, !dbg !23
  %25 = select i1 %16, i32 %24, i32 -2147483648, !dbg !23
  %26 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %23, i32 %25, i32 0, i32 0), !dbg !23
  %extelt.offset = and i32 %22, -65536, !dbg !22
  %27 = shl i32 %22, 16, !dbg !22
  %28 = insertelement <2 x i32> poison, i32 %27, i64 0, !dbg !22
  %29 = insertelement <2 x i32> %28, i32 %extelt.offset, i64 1, !dbg !22
  %30 = bitcast <2 x i32> %29 to <2 x float>, !dbg !22
  %31 = fmul <2 x float> %30, %30, !dbg !24
  %32 = extractelement <2 x float> %31, i64 0, !dbg !25
  %33 = extractelement <2 x float> %31, i64 1, !dbg !25
  %34 = fadd float %32, %33, !dbg !25
  %35 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %34, i32 280, i32 15, i32 15, i1 true), !dbg !12
  %36 = fadd float %35, %34, !dbg !25
  %37 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %36, i32 276, i32 15, i32 15, i1 true), !dbg !12
  %38 = fadd float %37, %36, !dbg !25
  %39 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %38, i32 274, i32 15, i32 15, i1 true), !dbg !12
  %40 = fadd float %39, %38, !dbg !25
  %41 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %40, i32 273, i32 15, i32 15, i1 true), !dbg !12
  %42 = fadd float %41, %40, !dbg !25
  %43 = tail call float @llvm.amdgcn.update.dpp.f32(float %42, float %42, i32 322, i32 10, i32 15, i1 true), !dbg !12
  %44 = fadd float %43, %42, !dbg !25
  %45 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %44, i32 323, i32 15, i32 15, i1 true), !dbg !12
  %46 = fadd float %45, %44, !dbg !25
  %47 = tail call float @llvm.amdgcn.readlane.f32(float %46, i32 63), !dbg !12
  %48 = lshr exact i32 %11, 4, !dbg !12
  %49 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %48, !dbg !12
  %50 = insertelement <1 x float> poison, float %47, i64 0, !dbg !12
  store <1 x float> %50, ptr addrspace(3) %49, align 4, !dbg !12
  fence syncscope("workgroup") release, !dbg !12, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !12
  fence syncscope("workgroup") acquire, !dbg !12, !mmra !26
  %51 = shl nuw nsw i32 %9, 2, !dbg !12
  %52 = and i32 %51, 12, !dbg !12
  %53 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %52, !dbg !12
  %54 = load <1 x float>, ptr addrspace(3) %53, align 4, !dbg !12
  %55 = extractelement <1 x float> %54, i64 0, !dbg !12
  %56 = bitcast float %55 to i32, !dbg !12
  %57 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %56, i32 78, i32 15, i32 15, i1 true), !dbg !12
  %58 = bitcast i32 %57 to float, !dbg !12
  %59 = fadd float %55, %58, !dbg !25
  %60 = bitcast float %59 to i32, !dbg !12
  %61 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %60, i32 177, i32 15, i32 15, i1 true), !dbg !12
  %62 = bitcast i32 %61 to float, !dbg !12
  %63 = fadd float %59, %62, !dbg !25
  %64 = sitofp i32 %4 to float, !dbg !27
  %65 = fdiv float %63, %64, !dbg !27
  %66 = fadd float %5, %65, !dbg !27
  %67 = tail call float @llvm.amdgcn.rsq.f32(float %66), !dbg !28
  %extelt.offset1 = and i32 %26, -65536, !dbg !23
  %68 = shl i32 %26, 16, !dbg !23
  %69 = insertelement <2 x i32> poison, i32 %68, i64 0, !dbg !23
  %70 = insertelement <2 x i32> %69, i32 %extelt.offset1, i64 1, !dbg !23
  %71 = bitcast <2 x i32> %70 to <2 x float>, !dbg !23
  %72 = insertelement <2 x float> poison, float %67, i64 0, !dbg !29
  %73 = shufflevector <2 x float> %72, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !29
  %74 = fmul <2 x float> %73, %30, !dbg !29
  %75 = fmul <2 x float> %74, %71, !dbg !29
  %76 = bitcast <2 x float> %75 to <2 x i32>, !dbg !30
  %77 = fcmp uno <2 x float> %75, zeroinitializer, !dbg !30
  %78 = lshr <2 x i32> %76, splat (i32 16), !dbg !30
  %79 = and <2 x i32> %78, splat (i32 1), !dbg !30
  %80 = add <2 x i32> %76, splat (i32 32767), !dbg !30
  %81 = add <2 x i32> %80, %79, !dbg !30
  %82 = lshr <2 x i32> %81, splat (i32 16), !dbg !30
  %83 = trunc nuw <2 x i32> %82 to <2 x i16>, !dbg !30
  %84 = bitcast <2 x i16> %83 to <2 x bfloat>, !dbg !30
  %85 = select <2 x i1> %77, <2 x bfloat> splat (bfloat +nan(0x3F)), <2 x bfloat> %84, !dbg !30
  %86 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !11
  %87 = bitcast <2 x bfloat> %85 to i32, !dbg !11
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %87, ptr addrspace(8) %86, i32 %21, i32 0, i32 0), !dbg !11
  ret void, !dbg !31
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare float @llvm.amdgcn.update.dpp.f32(float, float, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #5

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #6

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #5

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.amdgcn.rsq.f32(float) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

; Function Attrs: convergent nocallback nofree nounwind willreturn memory(none)
declare float @llvm.amdgcn.readlane.f32(float, i32) #8

attributes #0 = { mustprogress norecurse nounwind willreturn "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #6 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #7 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #8 = { convergent nocallback nofree nounwind willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "rmsnorm_plain_weight.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "rmsnorm_kernel", linkageName: "rmsnorm_kernel", scope: !1, file: !1, line: 6, type: !5, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !7, !7, !9, !9, !10, !7, !7}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!11 = !DILocation(line: 14, column: 5, scope: !4)
!12 = !DILocation(line: 314, column: 12, scope: !13, inlinedAt: !15)
!13 = distinct !DILexicalBlockFile(scope: !4, file: !14, discriminator: 0)
!14 = !DIFile(filename: "standard.py", directory: "triton/language")
!15 = !DILocation(line: 12, column: 24, scope: !16)
!16 = distinct !DILexicalBlockFile(scope: !4, file: !1, discriminator: 0)
!17 = !DILocation(line: 7, column: 11, scope: !4)
!18 = !DILocation(line: 8, column: 11, scope: !4)
!19 = !DILocation(line: 9, column: 12, scope: !4)
!20 = !DILocation(line: 10, column: 21, scope: !4)
!21 = !DILocation(line: 10, column: 17, scope: !4)
!22 = !DILocation(line: 10, column: 9, scope: !4)
!23 = !DILocation(line: 11, column: 9, scope: !4)
!24 = !DILocation(line: 12, column: 31, scope: !4)
!25 = !DILocation(line: 287, column: 12, scope: !13, inlinedAt: !12)
!26 = !{!"amdgpu-synchronize-as", !"local"}
!27 = !DILocation(line: 12, column: 24, scope: !4)
!28 = !DILocation(line: 12, column: 15, scope: !4)
!29 = !DILocation(line: 13, column: 9, scope: !4)
!30 = !DILocation(line: 14, column: 38, scope: !4)
!31 = !DILocation(line: 6, column: 1, scope: !4)
